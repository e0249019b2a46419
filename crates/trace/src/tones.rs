//! How light a picture's pixels are, and how light its floor is.

use image::{DynamicImage, GenericImageView, GrayImage, Pixel, Rgb, Rgba};

/// Floor is at least this light, as a share of the paper. Unexplored grey, 205 beside 254, falls
/// below it.
const FLOOR_SHARE: f64 = 0.85;
/// A picture whose every pixel has a colour below this level is drawn on coloured paper.
const VIVID: u8 = 64;
const FEW_TONES: usize = 16;
/// Noise is judged in square tiles of this side, and a tile is even if its tones differ by no more
/// than `EVEN`.
const TILE: u32 = 4;
const EVEN: u8 = 24;
/// Shadow on paper shows as a run of tones, in which each `STEP` of them has the first share of the
/// tiles, and no single one has the second share, as a fill would.
const STEP: usize = 8;
const SHADOW_SHARES: [f64; 2] = [0.004, 0.1];

/// Returns a pixel's colour when it lies on white paper.
fn on_paper(Rgba([red, green, blue, alpha]): Rgba<u8>, negate: bool) -> [u8; 3] {
    [red, green, blue].map(|level| {
        let ink = if negate { level } else { u8::MAX - level };
        u8::MAX - (u16::from(ink) * u16::from(alpha) / 255) as u8
    })
}

/// Returns each pixel's brightness on white paper, row by row from the top.
pub fn greys(picture: DynamicImage) -> Vec<u8> {
    levels(picture, |pixel| Rgb(on_paper(pixel, false)).to_luma()[0]).into_raw()
}

/// Returns each pixel's weakest colour, so that yellow is as dark as black. What is transparent
/// counts as paper.
pub(crate) fn of(picture: DynamicImage, negate: bool) -> GrayImage {
    let on_paper = |pixel| on_paper(pixel, negate);
    let weakest = |pixel| on_paper(pixel).into_iter().fold(u8::MAX, u8::min);
    if picture.color().has_color() && picture.pixels().all(|(_, _, pixel)| weakest(pixel) < VIVID) {
        return levels(picture, |pixel| {
            on_paper(pixel).into_iter().fold(0, u8::max)
        });
    }
    levels(picture, weakest)
}

/// Returns whether the picture has so few tones that none of them is noise.
pub(crate) fn is_painted(tones: &GrayImage) -> bool {
    let mut is_used = [false; 256];
    tones
        .iter()
        .for_each(|&tone| is_used[usize::from(tone)] = true);
    is_used.iter().filter(|&&used| used).count() <= FEW_TONES
}

/// Returns the darkest tone that is still floor.
pub(crate) fn threshold(tones: &GrayImage) -> u8 {
    let lightest = usize::from(tones.iter().copied().fold(0, u8::max));
    let paper = if is_painted(tones) {
        lightest
    } else {
        darkest_paper(tones, lightest)
    };
    ((paper as f64 * FLOOR_SHARE) as u8).max(VIVID)
}

/// Returns the tone of the paper where it is darkest. That is the lightest tone to fill a tile,
/// which a speck or a ripple does not, or else the dark end of a shadow.
fn darkest_paper(tones: &GrayImage, lightest: usize) -> usize {
    let tiles = even_tiles(tones);
    let Some(paper) = tiles
        .iter()
        .rposition(|&count| count > 0)
        .filter(|&paper| paper >= lightest / 2)
    else {
        return lightest;
    };
    let [least, most] = SHADOW_SHARES.map(|share| share * tiles.iter().sum::<usize>() as f64);
    let shadows = paper / 2..(paper as f64 * FLOOR_SHARE) as usize;
    if tiles[shadows.clone()]
        .iter()
        .any(|&count| count as f64 > most)
    {
        return paper;
    }
    let is_common = |tone: &usize| tiles[*tone..].iter().take(STEP).sum::<usize>() as f64 >= least;
    let run = (shadows.start..=paper)
        .rev()
        .skip_while(|tone| !is_common(tone))
        .take_while(is_common);
    // A run that ends among the floor's own tones is only the paper's grain.
    run.last()
        .map(|tone| tone + STEP)
        .filter(|tone| shadows.contains(tone))
        .unwrap_or(paper)
}

/// Counts, for each tone, the even tiles in which it is the darkest.
fn even_tiles(tones: &GrayImage) -> [usize; 256] {
    let mut tiles = [0; 256];
    for top in (0..tones.height() / TILE).map(|row| row * TILE) {
        for left in (0..tones.width() / TILE).map(|column| column * TILE) {
            let tile =
                (0..TILE * TILE).map(|pixel| tones[(left + pixel % TILE, top + pixel / TILE)][0]);
            let [darkest, lightest] = tile.fold([u8::MAX, 0], |[low, high], tone| {
                [low.min(tone), high.max(tone)]
            });
            tiles[usize::from(darkest)] += usize::from(lightest - darkest <= EVEN);
        }
    }
    tiles
}

/// Maps each pixel to one byte. A grey picture, as the largest maps are, is changed in place.
pub fn levels(picture: DynamicImage, level: impl Fn(Rgba<u8>) -> u8) -> GrayImage {
    let DynamicImage::ImageLuma8(mut grey) = picture else {
        return GrayImage::from_fn(picture.width(), picture.height(), |x, y| {
            [level(picture.get_pixel(x, y))].into()
        });
    };
    let table: [u8; 256] =
        std::array::from_fn(|grey| level(Rgba([grey as u8, grey as u8, grey as u8, u8::MAX])));
    grey.iter_mut()
        .for_each(|pixel| *pixel = table[usize::from(*pixel)]);
    grey
}
