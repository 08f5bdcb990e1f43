//! A half-float GL texture, and the two ways of filling it.

use std::sync::Arc;

use glow::HasContext;
use half::f16;
use opencl3::memory::{CL_MEM_WRITE_ONLY, ClMem, Image};

use super::{Error, Result};
use crate::compute;
use crate::compute::opencl::OpenCl;
use crate::ops::Frame;
use crate::ops::view::View;
use crate::pixels::Size;

pub(super) struct Texture {
    gl: Arc<glow::Context>,
    pub handle: glow::Texture,
    pub size: Size,
    /// The texture as OpenCL sees it, once it has been shared.
    image: Option<Image>,
}

impl Texture {
    pub fn new(gl: &Arc<glow::Context>, size: Size) -> Result<Self> {
        let (width, height) = (size.width as i32, size.height as i32);
        // SAFETY: the context is current, and no pixels are passed.
        let handle = unsafe {
            let handle = gl.create_texture().map_err(Error::Gl)?;
            gl.bind_texture(glow::TEXTURE_2D, Some(handle));
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32);
            }
            let nothing = glow::PixelUnpackData::Slice(None);
            gl.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                glow::RGBA16F as i32,
                width,
                height,
                0,
                glow::RGBA,
                glow::HALF_FLOAT,
                nothing,
            );
            handle
        };
        Ok(Self { gl: gl.clone(), handle, size, image: None })
    }

    /// Copies RGBA pixels into the texture's corner.
    pub fn upload(&self, size: Size, pixels: &[f16]) {
        assert!(pixels.len() == size.area() * 4 && self.size.whole().covers(size.whole()));
        let (width, height) = (size.width as i32, size.height as i32);
        let pixels = glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(pixels)));
        // SAFETY: the context is current, and the pixels fill the rectangle, as asserted.
        unsafe {
            self.gl.bind_texture(glow::TEXTURE_2D, Some(self.handle));
            self.gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, glow::RGBA, glow::HALF_FLOAT, pixels);
        }
    }

    /// Makes the texture known to OpenCL, if it is not yet.
    pub fn share(&mut self, cl: &OpenCl) -> compute::Result<()> {
        if self.image.is_none() {
            // SAFETY: the texture is complete once GL has finished, and it outlives the image.
            self.image = Some(unsafe {
                self.gl.finish();
                Image::create_from_gl_texture(cl.context(), CL_MEM_WRITE_ONLY, glow::TEXTURE_2D, 0, self.handle.0.get())
            }?);
        }
        Ok(())
    }

    /// Lets a kernel write `view` straight into the texture's corner.
    pub fn render(&mut self, cl: &OpenCl, frame: &Frame, view: View) -> compute::Result<()> {
        self.share(cl)?;
        let Some(image) = &self.image else { unreachable!() };
        // SAFETY: OpenCL owns the texture only between acquire and release. GL has finished with it
        // before, and OpenCL has finished before this returns, also if the kernel fails.
        unsafe {
            self.gl.finish();
            let objects = [image.get().cast_const()];
            cl.queue().enqueue_acquire_gl_objects(&objects, &[])?;
            let outcome = view.to_image(cl, frame, image);
            cl.queue().enqueue_release_gl_objects(&objects, &[])?;
            cl.finish().and(outcome)
        }
    }

    /// The RGBA pixels, as GL sees them.
    pub fn read_back(&self) -> Result<Vec<f32>> {
        let mut pixels = vec![0f32; self.size.area() * 4];
        let (gl, width, height) = (&self.gl, self.size.width as i32, self.size.height as i32);
        // SAFETY: the context is current, and `pixels` has room for the rectangle.
        unsafe {
            let framebuffer = gl.create_framebuffer().map_err(Error::Gl)?;
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(framebuffer));
            gl.framebuffer_texture_2d(
                glow::READ_FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                glow::TEXTURE_2D,
                Some(self.handle),
                0,
            );
            let target = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
            gl.read_pixels(0, 0, width, height, glow::RGBA, glow::FLOAT, target);
            gl.delete_framebuffer(framebuffer);
        }
        Ok(pixels)
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // OpenCL must let go first.
        self.image = None;
        // SAFETY: the context is current, and the handle is ours.
        unsafe { self.gl.delete_texture(self.handle) }
    }
}
