//! A picture's conversion to sRGB as a 3D texture, so that the screen shows what an export would.

use std::sync::Arc;

use glow::HasContext;

use super::{Error, Result};
use crate::pixels::{Colour, Conversion, Light, Target};

/// As in the shader.
const SIDE: usize = 65;
const UNBOUNDED_GAMMA: f32 = 2.4;

pub(super) struct ColourTable {
    gl: Arc<glow::Context>,
    pub colour: Colour,
    /// Absent if the values are sRGB already.
    pub texture: Option<glow::Texture>,
}

impl ColourTable {
    /// Linear values have no upper end, so the table is indexed by (x / (1 + x))^(1 / 2.4) for them.
    pub fn is_unbounded(colour: &Colour) -> bool {
        matches!(colour.light, Light::Linear | Light::LinearHdr)
    }

    pub fn new(gl: &Arc<glow::Context>, colour: &Colour) -> Result<Self> {
        let mut table = Self { gl: gl.clone(), colour: colour.clone(), texture: None };
        if *colour == Colour::default() {
            return Ok(table);
        }
        let value_at = |step: usize| match (step as f32 / (SIDE - 1) as f32, Self::is_unbounded(colour)) {
            (position, true) => position.powf(UNBOUNDED_GAMMA) / (1.0 - position.powf(UNBOUNDED_GAMMA)).max(1e-4),
            (position, false) => position,
        };
        let axis: Vec<f32> = (0..SIDE).map(value_at).collect();
        let node = |index: usize| [index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE].map(|step| axis[step]);
        let mut nodes: Vec<_> = (0..SIDE.pow(3)).map(node).collect();
        Conversion::new(colour, Target::Srgb).apply(&mut nodes);
        if nodes
            .iter()
            .enumerate()
            .all(|(index, rgb)| rgb.iter().zip(node(index)).all(|(after, before)| (after - before).abs() < 1.0 / 512.0))
        {
            return Ok(table);
        }
        let (side, nodes) = (SIDE as i32, glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(&nodes))));
        // SAFETY: the context is current, and the nodes fill the cube.
        unsafe {
            table.texture = Some(gl.create_texture().map_err(Error::Gl)?);
            gl.bind_texture(glow::TEXTURE_3D, table.texture);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(glow::TEXTURE_3D, filter, glow::LINEAR as i32);
            }
            gl.tex_image_3d(
                glow::TEXTURE_3D,
                0,
                glow::RGB16F as i32,
                side,
                side,
                side,
                0,
                glow::RGB,
                glow::FLOAT,
                nodes,
            );
        }
        Ok(table)
    }
}

impl Drop for ColourTable {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the handle is ours.
        self.texture.iter().for_each(|texture| unsafe { self.gl.delete_texture(*texture) });
    }
}
