//! PNG, PGM and PBM pictures.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::{DynamicImage, GenericImageView, ImageDecoder, ImageReader};

use super::outline::Raster;
use super::{Fault, Map};

pub const MAX_PIXELS: u64 = 50_000_000;

/// `is_free` gets a pixel's grey, the mean of its colours, and its opacity. For `corner` see [`Raster::into_map`].
pub(super) fn read(
    path: &Path,
    mm_per_pixel: f64,
    corner: [f64; 3],
    is_free: impl Fn(u8, u8) -> bool,
) -> Result<Map, Fault> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("cannot read {}: {cause}", path.display());
    let mut file = BufReader::new(File::open(path).map_err(|cause| unreadable(&cause))?);
    // An editor may have put a byte-order mark before an ASCII picture.
    let mark = encoding_rs::Encoding::for_bom(file.fill_buf().map_err(|cause| unreadable(&cause))?);
    file.consume(mark.map_or(0, |(_, length)| length));
    let reader = ImageReader::new(file).with_guessed_format().map_err(|cause| unreadable(&cause))?;
    let decoder = reader.into_decoder().map_err(|cause| unreadable(&cause))?;
    let (width, height) = decoder.dimensions();
    if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(unreadable(&format!("it has {width} x {height} pixels, and the limit is {MAX_PIXELS} in all")));
    }
    let picture = DynamicImage::from_decoder(decoder)
        .map_err(|cause| unreadable(&format!("it is damaged or cut short ({cause})")))?;
    let free = picture.pixels().map(|(_, _, image::Rgba([red, green, blue, alpha]))| {
        is_free(((u16::from(red) + u16::from(green) + u16::from(blue) + 1) / 3) as u8, alpha)
    });
    let raster = Raster { width: width as usize, height: height as usize, free: free.collect() };
    drop(picture);
    Ok(Map { picture: Some(path.into()), ..raster.into_map(mm_per_pixel, corner)? })
}

/// Dark is wall. What is transparent counts as laid on white.
pub(super) fn load(path: &Path, mm_per_pixel: f64) -> Result<Map, Fault> {
    read(path, mm_per_pixel, [0.0; 3], |grey, alpha| u32::from(255 - grey) * u32::from(alpha) < 128 * 255)
}
