//! SVG drawings. They are painted as a viewer shows them, but without text, and then traced like a
//! bitmap.

use dungbeetle_task::map::{Map, MapOptions};
use image::RgbaImage;
use image::metadata::Orientation;
use resvg::tiny_skia::{self, BlendMode, Color, Pixmap, PixmapPaint, Transform};
use resvg::usvg::{self, Group, ImageHrefResolver, Node, Resolvers, Tree, roxmltree};

use super::common::Fault;

/// CSS has 96 pixels to the inch.
const MM_PER_CSS_PIXEL: f64 = 25.4 / 96.0;
const REAL_UNITS: [&str; 5] = ["mm", "cm", "in", "pt", "pc"];
/// Along the longer side.
const MAX_PIXELS: f64 = 5000.0;
/// A shape narrower than this many pixels would fade.
const THIN_PIXELS: f32 = 1.0;

pub(super) fn parse(text: &str, options: &MapOptions) -> Result<Map, Fault> {
    let invalid = |cause: &dyn std::fmt::Display| format!("it is not an SVG drawing: {cause}");
    let parsing = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document =
        roxmltree::Document::parse_with_options(text, parsing).map_err(|cause| invalid(&cause))?;
    let no_images = ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    let resolvers = Resolvers {
        image_href: no_images,
    };
    let tree = Tree::from_xmltree(&document, &usvg::Options::default(), &resolvers)
        .map_err(|cause| invalid(&cause))?;

    let root = document.root_element();
    let page = [tree.size().width(), tree.size().height()].map(f64::from);
    let scale = options.mm_per_unit.map_or(MM_PER_CSS_PIXEL, |scale| {
        scale / css_pixels_per_unit(root, page)
    });
    let size = page.map(|side| significant(side * scale));
    let mm_per_pixel = round_step(size[0].max(size[1]) / MAX_PIXELS);
    let pixels = paint(
        &tree,
        size.map(|side| significant(side / mm_per_pixel)),
        scale / mm_per_pixel,
        options,
    )?;
    let mut map = Map {
        size,
        ..dungbeetle_trace::trace(
            pixels.into(),
            Orientation::NoTransforms,
            mm_per_pixel,
            options,
        )?
    };

    let is_real = |side: &str| {
        REAL_UNITS
            .iter()
            .any(|unit| side.trim_end().ends_with(unit))
    };
    if options.mm_per_unit.is_none()
        && !["width", "height"]
            .into_iter()
            .flat_map(|side| root.attribute(side))
            .any(is_real)
    {
        map.notes.push(
            "The drawing's size is in pixels, which are read at 96 to the inch. `mm_per_unit` in `world.map` sets \
             another scale."
                .into(),
        );
    }
    if document
        .descendants()
        .any(|node| node.has_tag_name("image"))
    {
        map.notes.push(
            "The pictures inside the drawing are left out. To include them, export it as a PNG."
                .into(),
        );
    }
    Ok(map)
}

/// A unit is one of the `viewBox`, if there is one.
fn css_pixels_per_unit(root: roxmltree::Node, page: [f64; 2]) -> f64 {
    let words = root
        .attribute("viewBox")
        .unwrap_or_default()
        .split([' ', ',', '\t', '\n']);
    match words.flat_map(str::parse::<f64>).collect::<Vec<_>>()[..] {
        [_, _, width, height] if width > 0.0 && height > 0.0 => {
            (page[0] / width).min(page[1] / height)
        }
        _ => 1.0,
    }
}

/// The six digits that survive the parser's 32 bits.
fn significant(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// The next of 1, 2, 5, 10 and so on, so that round coordinates fall between pixels.
fn round_step(least: f64) -> f64 {
    let steps = (-3..6)
        .flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * libm::exp10(f64::from(power))));
    steps
        .map(significant)
        .find(|&step| step >= least)
        .unwrap_or(least)
}

/// `size` is in pixels. What is left of a last pixel is cut off at the top and the right.
fn paint(tree: &Tree, size: [f64; 2], zoom: f64, options: &MapOptions) -> Result<RgbaImage, Fault> {
    let [width, height] = size.map(|side| side as u32);
    let blank = || {
        Pixmap::new(width, height)
            .ok_or("its page is too narrow to hold a map. Check its width and height")
    };
    let view = Transform::from_scale(zoom as f32, zoom as f32)
        .post_translate(0.0, -size[1].fract() as f32);
    let mut page = blank()?;
    page.fill(if options.negate == Some(true) {
        Color::BLACK
    } else {
        Color::WHITE
    });
    resvg::render(tree, view, &mut page.as_mut());
    let mut hairlines = blank()?;
    paint_hairlines(tree.root(), view, 1.0, &mut hairlines);
    page.draw_pixmap(
        0,
        0,
        hairlines.as_ref(),
        &PixmapPaint::default(),
        Transform::identity(),
        None,
    );
    Ok(RgbaImage::from_raw(width, height, page.take()).expect("a pixmap has four bytes a pixel"))
}

/// Draws each thin shape one pixel wide, and rubs out what later shapes cover, as a door does a
/// wall.
fn paint_hairlines(group: &Group, view: Transform, opacity: f32, layer: &mut Pixmap) {
    let opacity = opacity * group.opacity().get();
    for node in group.children() {
        match node {
            Node::Group(inner) => paint_hairlines(inner, view, opacity, layer),
            Node::Path(path) if path.is_visible() => paint_hairline(path, view, opacity, layer),
            _ => {}
        }
    }
}

fn paint_hairline(path: &usvg::Path, view: Transform, opacity: f32, layer: &mut Pixmap) {
    let transform = view.pre_concat(path.abs_transform());
    let (zoom_x, zoom_y) = transform.get_scale();
    let pen = |paint: &usvg::Paint, width: f32, opacity: f32| {
        let usvg::Paint::Color(colour) = paint else {
            return None;
        };
        let mut pen = tiny_skia::Paint {
            anti_alias: false,
            ..Default::default()
        };
        pen.set_color_rgba8(
            colour.red,
            colour.green,
            colour.blue,
            (opacity * 255.0) as u8,
        );
        (width * zoom_x.min(zoom_y) < THIN_PIXELS).then_some(pen)
    };
    let rubber = tiny_skia::Paint {
        blend_mode: BlendMode::Clear,
        anti_alias: false,
        ..Default::default()
    };
    let hairline = |stroke| tiny_skia::Stroke {
        width: 0.0,
        ..stroke
    };
    if let Some(fill) = path.fill() {
        let opacity = opacity * fill.opacity().get();
        let width = path
            .bounding_box()
            .map_or(0.0, |bounds| bounds.width().min(bounds.height()));
        let rule = match fill.rule() {
            usvg::FillRule::NonZero => tiny_skia::FillRule::Winding,
            usvg::FillRule::EvenOdd => tiny_skia::FillRule::EvenOdd,
        };
        // Every line has a fill by default, which has no width and does not show.
        match pen(fill.paint(), width, opacity).filter(|_| width > 0.0) {
            Some(pen) => layer.stroke_path(
                path.data(),
                &pen,
                &hairline(Default::default()),
                transform,
                None,
            ),
            None if opacity == 1.0 => layer.fill_path(path.data(), &rubber, rule, transform, None),
            None => {}
        }
    }
    if let Some(stroke) = path.stroke() {
        let opacity = opacity * stroke.opacity().get();
        match pen(stroke.paint(), stroke.width().get(), opacity) {
            Some(pen) => layer.stroke_path(
                path.data(),
                &pen,
                &hairline(stroke.to_tiny_skia()),
                transform,
                None,
            ),
            None if opacity == 1.0 => layer.stroke_path(
                path.data(),
                &rubber,
                &stroke.to_tiny_skia(),
                transform,
                None,
            ),
            None => {}
        }
    }
}
