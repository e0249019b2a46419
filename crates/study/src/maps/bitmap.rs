//! Pictures in PNG, JPEG, BMP, GIF and the Netpbm formats.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::common::Fault;

pub const MAX_PIXELS: u64 = 250_000_000;
/// Four channels of 8 bits at the limit.
const MAX_BYTES: u64 = 4 * MAX_PIXELS;

pub(super) struct Bitmap {
    pub pixels: DynamicImage,
    /// How a viewer turns it.
    pub orientation: Orientation,
    /// Whether its compression leaves ripples beside edges.
    pub is_lossy: bool,
}

impl Bitmap {
    pub fn open(path: &Path, max_pixels: u64) -> Result<Self, Fault> {
        let unreadable =
            |cause: &dyn std::fmt::Display| format!("cannot read {}: {cause}", path.display());
        let mut file = BufReader::new(File::open(path).map_err(|cause| unreadable(&cause))?);
        // An editor may have put a byte-order mark before an ASCII picture.
        let mark =
            encoding_rs::Encoding::for_bom(file.fill_buf().map_err(|cause| unreadable(&cause))?);
        file.consume(mark.map_or(0, |(_, length)| length));
        let reader = ImageReader::new(file)
            .with_guessed_format()
            .map_err(|cause| unreadable(&cause))?;
        let is_lossy = reader.format() == Some(ImageFormat::Jpeg);
        let mut decoder = reader.into_decoder().map_err(|cause| unreadable(&cause))?;
        let (width, height) = decoder.dimensions();
        if !(1..=max_pixels).contains(&(u64::from(width) * u64::from(height))) {
            return Err(unreadable(&format!(
                "it has {width} x {height} pixels, and the limit is {max_pixels} in all"
            )));
        }
        if decoder.total_bytes() > MAX_BYTES {
            return Err(unreadable(&format!(
                "its pixels take more than the limit of {MAX_BYTES} bytes. Save it in grey"
            )));
        }
        // The decoder would fill in the missing part with grey, which is solid.
        if is_lossy && !is_whole_jpeg(&std::fs::read(path).map_err(|cause| unreadable(&cause))?) {
            return Err(unreadable(&"it is cut short"));
        }
        let damaged = |cause| unreadable(&format!("it is damaged or cut short ({cause})"));
        let orientation = decoder.orientation().map_err(damaged)?;
        Ok(Self {
            pixels: DynamicImage::from_decoder(decoder).map_err(damaged)?,
            orientation,
            is_lossy,
        })
    }
}

/// Whether the marker for the end of the image follows the headers, which may hold a thumbnail with
/// its own.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const END: [u8; 2] = [0xff, 0xd9];
    let mut rest = bytes.get(END.len()..).unwrap_or_default();
    while let [0xff, 0xe0..=0xef, high, low, ..] = *rest {
        rest = rest
            .get(END.len() + usize::from(u16::from_be_bytes([high, low]))..)
            .unwrap_or_default();
    }
    rest.windows(END.len()).any(|marker| marker == END)
}
