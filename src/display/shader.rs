//! Draws the textures: the one place where they are converted, wiped and laid on a chequerboard.

use glow::HasContext;

use super::{Error, Result};
use crate::pixels::Size;

const VERTEX: &str = include_str!("picture.vert");
const FRAGMENT: &str = include_str!("picture.frag");

/// What one draw shows.
#[derive(Clone, Copy)]
pub struct Look {
    /// Each with whether it is in sRGB already, and so needs no table.
    pub sides: [(glow::Texture, bool); 2],
    /// Of the part of the textures that is in use, which fills the viewport.
    pub size: Size,
    /// From [`super::Screen::colour_table`].
    pub colour_table: Option<(glow::Texture, bool)>,
    /// Columns before this one show the first side.
    pub split: f32,
    /// The side of a chequerboard square, in pixels.
    pub square: f32,
}

/// Its GL objects live as long as the context.
#[derive(Clone, Copy)]
pub struct Shader {
    program: glow::Program,
    vertices: glow::VertexArray,
}

impl Shader {
    pub fn new(gl: &glow::Context) -> Result<Self> {
        let version = if gl.version().is_embedded { "#version 300 es\nprecision highp float;" } else { "#version 140" };
        // SAFETY: the context is current, and every handle is made here.
        unsafe {
            let program = gl.create_program().map_err(Error::Gl)?;
            for (kind, source) in [(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, FRAGMENT)] {
                let shader = gl.create_shader(kind).map_err(Error::Gl)?;
                gl.shader_source(shader, &format!("{version}\n{source}"));
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(Error::Gl(gl.get_shader_info_log(shader)));
                }
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(Error::Gl(gl.get_program_info_log(program)));
            }
            Ok(Self { program, vertices: gl.create_vertex_array().map_err(Error::Gl)? })
        }
    }

    /// Fills the current viewport.
    pub fn draw(self, gl: &glow::Context, look: Look) {
        // SAFETY: the context is current, and the draw reads no vertex data.
        unsafe {
            let uniform = |name| gl.get_uniform_location(self.program, name);
            gl.use_program(Some(self.program));
            let (table, is_unbounded) = look.colour_table.unzip();
            gl.active_texture(glow::TEXTURE2);
            gl.bind_texture(glow::TEXTURE_3D, table);
            gl.uniform_1_i32(uniform("colour_table").as_ref(), 2);
            let [first, second] = look.sides;
            let flags = [table.is_some() && !first.1, table.is_some() && !second.1, is_unbounded == Some(true)];
            gl.uniform_3_f32_slice(uniform("conversion").as_ref(), &flags.map(f32::from));
            for (unit, name, texture) in [(1, "second", second.0), (0, "first", first.0)] {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                gl.uniform_1_i32(uniform(name).as_ref(), unit as i32);
            }
            gl.uniform_2_f32(uniform("size").as_ref(), look.size.width as f32, look.size.height as f32);
            for (name, value) in [("split", look.split), ("square", look.square)] {
                gl.uniform_1_f32(uniform(name).as_ref(), value);
            }
            gl.disable(glow::BLEND);
            gl.bind_vertex_array(Some(self.vertices));
            gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
            gl.bind_vertex_array(None);
        }
    }
}
