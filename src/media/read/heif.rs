//! HEIC and AVIF, through the system's libheif. It is loaded on first use, so the program builds and
//! runs without it.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

use super::{Decoded, Decoding, damaged, unpremultiply};
use crate::media::{Cause, Metadata, checked_size};
use crate::pixels::{Colour, Depth, Layout, Picture, Samples};

const NAMES: [&str; 5] =
    ["libheif.so.1", "libheif.1.dylib", "/opt/homebrew/lib/libheif.1.dylib", "heif.dll", "libheif.dll"];
const BRANDS: [&[u8; 4]; 8] = [b"heic", b"heix", b"hevc", b"hevx", b"mif1", b"msf1", b"avif", b"avis"];
/// From `heif.h`.
const COLORSPACE_RGB: c_int = 1;
const CHANNEL_INTERLEAVED: c_int = 10;
const CHROMA_RGB: c_int = 10;
const CHROMA_RRGGBB_LE: c_int = 14;
const UNSUPPORTED_FEATURE: c_int = 4;
const PLUGIN_LOADING_ERROR: c_int = 11;
const MOST_BLOCKS: usize = 16;

type Object = *mut c_void;

#[repr(C)]
struct Status {
    code: c_int,
    subcode: c_int,
    message: *const c_char,
}

/// The start of `heif_color_profile_nclx`.
#[repr(C)]
struct CodePoints {
    version: u8,
    primaries: u32,
    transfer: u32,
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case, reason = "the names are the library's")]
        struct Heif {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Heif {
            fn load(name: &str) -> Option<Self> {
                // SAFETY: the signatures are those of `heif.h`, and the library is kept with its functions.
                unsafe {
                    let library = Library::new(name).ok()?;
                    Some(Self { $($name: *library.get(concat!("heif_", stringify!($name))).ok()?,)* _library: library })
                }
            }
        }
    };
}

functions! {
    context_alloc() -> Object;
    context_free(Object);
    context_read_from_memory_without_copy(Object, *const u8, usize, *const c_void) -> Status;
    context_get_number_of_top_level_images(Object) -> c_int;
    context_get_primary_image_handle(Object, *mut Object) -> Status;
    image_handle_release(Object);
    image_handle_get_width(Object) -> c_int;
    image_handle_get_height(Object) -> c_int;
    image_handle_has_alpha_channel(Object) -> c_int;
    image_handle_is_premultiplied_alpha(Object) -> c_int;
    image_handle_get_luma_bits_per_pixel(Object) -> c_int;
    image_handle_get_raw_color_profile_size(Object) -> usize;
    image_handle_get_raw_color_profile(Object, *mut u8) -> Status;
    image_handle_get_nclx_color_profile(Object, *mut *mut CodePoints) -> Status;
    nclx_color_profile_free(Object);
    image_handle_get_list_of_metadata_block_IDs(Object, *const c_char, *mut u32, c_int) -> c_int;
    image_handle_get_metadata_size(Object, u32) -> usize;
    image_handle_get_metadata(Object, u32, *mut u8) -> Status;
    decode_image(Object, *mut Object, c_int, c_int, *const c_void) -> Status;
    image_release(Object);
    image_get_width(Object, c_int) -> c_int;
    image_get_height(Object, c_int) -> c_int;
    image_get_plane_readonly(Object, c_int, *mut c_int) -> *const u8;
}

/// An object of the library's, and the function that frees it.
struct Owned(Object, unsafe extern "C" fn(Object));

impl Drop for Owned {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the object is ours, and this is the function for its kind.
            unsafe { self.1(self.0) }
        }
    }
}

impl Status {
    fn check(self) -> Result<(), Cause> {
        // SAFETY: every status has a message, which lasts until the next call.
        let message = || unsafe { CStr::from_ptr(self.message) }.to_string_lossy().into_owned();
        match self.code {
            0 => Ok(()),
            UNSUPPORTED_FEATURE | PLUGIN_LOADING_ERROR => Err(Cause::NoHeifDecoder(message())),
            _ => Err(damaged(message())),
        }
    }
}

pub(super) fn is_heif(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(b"ftyp") && BRANDS.iter().any(|brand| bytes.get(8..12) == Some(*brand))
}

pub(super) fn decode(bytes: &[u8]) -> Decoding {
    static HEIF: LazyLock<Option<Heif>> = LazyLock::new(|| NAMES.into_iter().find_map(Heif::load));
    let heif = HEIF.as_ref().ok_or(Cause::NoHeif)?;
    // SAFETY: `bytes` outlives the context, which outlives the handle.
    unsafe {
        let context = Owned((heif.context_alloc)(), heif.context_free);
        (heif.context_read_from_memory_without_copy)(context.0, bytes.as_ptr(), bytes.len(), null()).check()?;
        let mut handle = Owned(null_mut(), heif.image_handle_release);
        (heif.context_get_primary_image_handle)(context.0, &mut handle.0).check()?;
        let picture = Picture { colour: heif.colour(&handle), ..heif.pixels(&handle)? };
        // EXIF starts with the offset of its TIFF header.
        let exif = heif.blocks(&handle, c"Exif").next();
        let exif = exif
            .as_deref()
            .and_then(<[u8]>::split_first_chunk)
            .and_then(|(offset, rest)| rest.get(u32::from_be_bytes(*offset) as usize..));
        let xmp = heif.blocks(&handle, c"mime").find(|block| block.windows(7).any(|word| word == b"xmpmeta"));
        let has_more =
            (heif.context_get_number_of_top_level_images)(context.0) > 1 || matches!(&bytes[8..12], b"avis" | b"msf1");
        Ok(Decoded {
            picture,
            metadata: Metadata::parse(exif, xmp.as_deref()),
            note: has_more.then_some("it has several pictures, of which the main one was taken"),
        })
    }
}

impl Heif {
    /// The library crops, turns and mirrors them as the file says.
    fn pixels(&self, Owned(handle, _): &Owned) -> Result<Picture, Cause> {
        // SAFETY: the handle is live, and the plane has the rows and stride that the library reports.
        unsafe {
            let layout = Layout { colours: 3, alpha: (self.image_handle_has_alpha_channel)(*handle) != 0 };
            let bits = (self.image_handle_get_luma_bits_per_pixel)(*handle).clamp(8, 16);
            let (depth, chroma) =
                if bits > 8 { (Depth::Sixteen, CHROMA_RRGGBB_LE) } else { (Depth::Eight, CHROMA_RGB) };
            let checked = |width: c_int, height: c_int| {
                checked_size(width.max(0) as usize, height.max(0) as usize, layout.channels() * depth.bytes())
            };
            checked((self.image_handle_get_width)(*handle), (self.image_handle_get_height)(*handle))?;
            let mut image = Owned(null_mut(), self.image_release);
            (self.decode_image)(*handle, &mut image.0, COLORSPACE_RGB, chroma + c_int::from(layout.alpha), null())
                .check()?;
            let size = checked(
                (self.image_get_width)(image.0, CHANNEL_INTERLEAVED),
                (self.image_get_height)(image.0, CHANNEL_INTERLEAVED),
            )?;

            let (mut picture, mut stride) = (Picture::blank(size, layout, depth), 0);
            let plane = (self.image_get_plane_readonly)(image.0, CHANNEL_INTERLEAVED, &mut stride);
            let length = size.width * picture.bytes_per_pixel();
            if plane.is_null() || (stride as usize) < length {
                return Err(damaged("it has no pixels"));
            }
            for (y, row) in picture.bytes_mut().chunks_mut(length).enumerate() {
                row.copy_from_slice(std::slice::from_raw_parts(plane.add(y * stride as usize), length));
            }
            if let Samples::Sixteen(all) = &mut picture.samples {
                let top = (1u32 << bits) - 1;
                all.iter_mut().for_each(|sample| {
                    *sample = ((u32::from(u16::from_le(*sample)).min(top) * 65535 + top / 2) / top) as u16
                });
            }
            if layout.alpha && (self.image_handle_is_premultiplied_alpha)(*handle) != 0 {
                unpremultiply(&mut picture);
            }
            Ok(picture)
        }
    }

    fn colour(&self, Owned(handle, _): &Owned) -> Colour {
        // SAFETY: the handle is live, and the profile gets the room that the library asks for.
        unsafe {
            let mut profile = vec![0; (self.image_handle_get_raw_color_profile_size)(*handle)];
            if !profile.is_empty() && (self.image_handle_get_raw_color_profile)(*handle, profile.as_mut_ptr()).code == 0
            {
                return Colour::from_profile(Some(profile));
            }
            let mut points = null_mut();
            (self.image_handle_get_nclx_color_profile)(*handle, &mut points);
            let _owned = Owned(points.cast(), self.nclx_color_profile_free);
            points
                .as_ref()
                .map(|points| Colour::from_code_points(points.primaries, points.transfer, false))
                .unwrap_or_default()
        }
    }

    fn blocks<'a>(&'a self, Owned(handle, _): &'a Owned, kind: &CStr) -> impl Iterator<Item = Vec<u8>> + use<'a> {
        let mut ids = [0; MOST_BLOCKS];
        // SAFETY: the handle is live, and `ids` has the room stated.
        let count = unsafe {
            (self.image_handle_get_list_of_metadata_block_IDs)(
                *handle,
                kind.as_ptr(),
                ids.as_mut_ptr(),
                MOST_BLOCKS as c_int,
            )
        };
        ids.into_iter().take(count as usize).filter_map(move |id| {
            // SAFETY: the block gets the room that the library asks for.
            unsafe {
                let mut block = vec![0; (self.image_handle_get_metadata_size)(*handle, id)];
                ((self.image_handle_get_metadata)(*handle, id, block.as_mut_ptr()).code == 0).then_some(block)
            }
        })
    }
}
