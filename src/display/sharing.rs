//! Opening a device so that it can write GL textures, and proving that it does.
//!
//! Drivers share without listing the extension, and accept a context only to refuse its textures,
//! so nothing but a trial tells.

use std::ffi::c_void;
use std::sync::Arc;

use cl3::gl::{CL_EGL_DISPLAY_KHR, CL_GL_CONTEXT_KHR, CL_GLX_DISPLAY_KHR, CL_WGL_HDC_KHR};
use libloading::Library;

use super::texture::Texture;
use crate::compute::opencl::{DeviceInfo, OpenCl};
use crate::compute::{self, Backend};
use crate::ops::samples::unpack;
use crate::ops::view::View;
use crate::pixels::{Picture, Size};

const CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE: isize = 0x1000_0000;

/// How pixels get from the device to the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Shared,
    /// Through host memory, for this reason.
    Copied(String),
}

/// Opens `device`, sharing with the current GL context if that works.
pub fn open_for_window(
    gl: Option<&Arc<glow::Context>>,
    device: &DeviceInfo,
    memory_limit: Option<usize>,
) -> compute::Result<(Backend, Route)> {
    match gl.ok_or_else(|| "there is no OpenGL context".into()).and_then(|gl| open_shared(gl, device, memory_limit)) {
        Ok(backend) => Ok((backend, Route::Shared)),
        Err(reason) => Ok((Backend::OpenCl(OpenCl::open(device, memory_limit)?), Route::Copied(reason))),
    }
}

fn open_shared(gl: &Arc<glow::Context>, device: &DeviceInfo, memory_limit: Option<usize>) -> Result<Backend, String> {
    let (system, properties) = current_context().ok_or("the OpenGL context is of an unknown kind")?;
    let refused = |what: &str, error: compute::Error| match error {
        compute::Error::OpenCl(code) => format!("the driver refused the {what} ({code})"),
        other => other.to_string(),
    };
    // SAFETY: the handles are the window's, and the window drops its back ends before it closes.
    let cl = unsafe { OpenCl::open_with(device, memory_limit, &properties) };
    let backend = Backend::OpenCl(cl.map_err(|error| refused(&format!("{system} context"), error))?);
    let Backend::OpenCl(cl) = &backend else { unreachable!() };

    // Sixteenths are exact as half floats.
    let size = Size::new(2, 2);
    let pattern = Picture::from_fn(size, 3, |x, y, channel| (1 + x + 2 * y + 4 * channel) as f32 / 16.0);
    let mut texture = Texture::new(gl, size).map_err(|error| error.to_string())?;
    texture.share(cl).map_err(|error| refused("texture", error))?;
    let frame = unpack(&backend, &pattern, size.whole(), 1).map_err(|error| error.to_string())?;
    texture
        .render(cl, &frame, View { origin: [0.0; 2], step: 1.0, size })
        .map_err(|error| refused("texture", error))?;
    let seen = texture.read_back().map_err(|error| error.to_string())?;
    let written = pattern.floats();
    if !seen.chunks(4).flat_map(|pixel| &pixel[..3]).zip(written).all(|(seen, written)| (seen - written).abs() < 1e-2) {
        return Err("a test pattern did not reach the texture".into());
    }
    Ok(backend)
}

/// The name of the current GL context's window system, and the OpenCL properties that point to it.
fn current_context() -> Option<(&'static str, Vec<isize>)> {
    let with_display = |system, library, getters: [&str; 2], display_property| {
        // SAFETY: these are the system's GL libraries, and the getters take nothing and return a handle.
        let [context, display] = unsafe {
            let library = Library::new(library).ok()?;
            getters.map(|name| {
                library.get::<unsafe extern "system" fn() -> *mut c_void>(name).map_or(0, |get| get() as isize)
            })
        };
        (context != 0).then(|| (system, vec![CL_GL_CONTEXT_KHR, context, display_property, display]))
    };
    if cfg!(target_os = "macos") {
        cgl_share_group().map(|group| ("CGL", vec![CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE, group]))
    } else if cfg!(windows) {
        with_display("WGL", "opengl32.dll", ["wglGetCurrentContext", "wglGetCurrentDC"], CL_WGL_HDC_KHR).or_else(|| {
            with_display("EGL", "libEGL.dll", ["eglGetCurrentContext", "eglGetCurrentDisplay"], CL_EGL_DISPLAY_KHR)
        })
    } else {
        with_display("GLX", "libGL.so.1", ["glXGetCurrentContext", "glXGetCurrentDisplay"], CL_GLX_DISPLAY_KHR).or_else(
            || with_display("EGL", "libEGL.so.1", ["eglGetCurrentContext", "eglGetCurrentDisplay"], CL_EGL_DISPLAY_KHR),
        )
    }
}

fn cgl_share_group() -> Option<isize> {
    // SAFETY: this is the system's OpenGL framework, and both functions have these signatures there.
    unsafe {
        let library = Library::new("/System/Library/Frameworks/OpenGL.framework/OpenGL").ok()?;
        let context = library.get::<unsafe extern "C" fn() -> *mut c_void>("CGLGetCurrentContext").ok()?();
        let share_group = library.get::<unsafe extern "C" fn(*mut c_void) -> *mut c_void>("CGLGetShareGroup").ok()?;
        (!context.is_null()).then(|| share_group(context) as isize)
    }
}
