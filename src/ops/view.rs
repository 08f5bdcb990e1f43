//! What the screen shows of a frame: each screen pixel is the mean of the frame over its square.

use half::f16;
use half::slice::HalfFloatSliceExt;
use opencl3::memory::Image;

use super::Frame;
use crate::compute::cpu::{Cpu, band_of};
use crate::compute::opencl::{Argument, OpenCl};
use crate::compute::simd::*;
use crate::compute::{Backend, Result};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where in the frame the screen's corner lies, counted from the frame's corner.
    pub origin: [f32; 2],
    /// Frame pixels to a screen pixel. The cost grows with its square.
    pub step: f32,
    /// In screen pixels.
    pub size: Size,
}

impl View {
    /// Renders RGBA pixels into host memory.
    pub fn to_host(self, on: &Backend, frame: &Frame, screen: &mut Vec<f16>) -> Result<()> {
        screen.resize(self.size.area() * 4, f16::ZERO);
        match on {
            Backend::Cpu(cpu) => self.on_cpu(cpu, frame, screen),
            Backend::OpenCl(cl) => {
                // Few sizes, so that zooming finds one in the pool.
                let buffer = on.buffer::<f16>(screen.len().next_power_of_two())?;
                self.launch(cl, "view", frame, &buffer)?;
                cl.read(&buffer, screen)
            }
        }
    }

    /// Renders into the corner of an image that the queue has acquired.
    pub fn to_image(self, cl: &OpenCl, frame: &Frame, image: &Image) -> Result<()> {
        self.launch(cl, "view_shared", frame, image)
    }

    fn launch(self, cl: &OpenCl, name: &'static str, frame: &Frame, screen: &dyn Argument) -> Result<()> {
        let (layout, mapping) = (frame.layout(), [self.origin[0], self.origin[1], self.step, self.step]);
        cl.kernel(kernel_source!("view"), name, &[])?.run(
            self.size,
            &[
                &frame.colour,
                frame.alpha_or_colour(),
                &frame.colour.shape(),
                &layout.colours,
                &layout.alpha,
                &mapping,
                &self.size,
                screen,
            ],
        )
    }

    fn on_cpu(self, cpu: &Cpu, frame: &Frame, screen: &mut [f16]) -> Result<()> {
        let columns = Footprints::new(self.origin[0], self.step, self.size.width, frame.size().width);
        let rows = Footprints::new(self.origin[1], self.step, self.size.height, frame.size().height);
        let (pitch, band) = (self.size.width * 4, band_of(self.size).height);
        cpu.each("view", screen.chunks_mut(band * pitch).enumerate().collect(), |(index, screen)| {
            vectorised!(simd => average(simd, frame, &columns, &rows, index * band, screen));
        })
    }
}

/// Along one axis, the frame pixels under each screen pixel, and their weights.
struct Footprints {
    firsts: Vec<usize>,
    /// `taps` for each screen pixel.
    weights: Vec<f32>,
    taps: usize,
}

impl Footprints {
    fn new(origin: f32, step: f32, count: usize, length: usize) -> Self {
        let (taps, least) = ((step.ceil() as usize + 1).min(length), 0.5 * step.min(1.0));
        let (mut firsts, mut weights) = (Vec::new(), Vec::new());
        for start in (0..count).map(|index| origin + index as f32 * step) {
            let from = start.clamp(0.0, length as f32 - least);
            let to = (start + step).max(from + least).min(length as f32);
            let first = (from as usize).min(length - taps);
            firsts.push(first);
            weights.extend(
                (first..first + taps).map(|at| (to.min(at as f32 + 1.0) - from.max(at as f32)).max(0.0) / (to - from)),
            );
        }
        Self { firsts, weights, taps }
    }
}

#[inline(always)]
fn average<S: Simd>(simd: S, frame: &Frame, columns: &Footprints, rows: &Footprints, top: usize, screen: &mut [f16]) {
    let (colour, alpha) = (frame.colour.rows(), frame.alpha_or_colour().rows());
    let left = columns.firsts[0] / WIDEST * WIDEST;
    let width = padded(columns.firsts[columns.firsts.len() - 1] + columns.taps - left);
    let (mut planes, mut pixels) = (Lines::new(4, width), vec![[0.0; 4]; width]);
    let mut averaged = vec![[0.0; 4]; columns.firsts.len()];
    planes.line_mut(3).fill(1.0);
    for (screen, y) in screen.chunks_mut(averaged.len() * 4).zip(top..) {
        for plane in 0..3 + usize::from(frame.alpha.is_some()) {
            let (source, channel) = if plane < 3 { (colour, plane % colour.channels) } else { (alpha, 0) };
            let line = planes.line_mut(plane);
            line.fill(0.0);
            for (&weight, row) in rows.weights[y * rows.taps..][..rows.taps].iter().zip(rows.firsts[y]..) {
                if weight > 0.0 {
                    line.iter_mut()
                        .zip(&source.row(channel, row)[left..])
                        .for_each(|(sum, value)| *sum += weight * value);
                }
            }
        }
        let channels = planes.line(0).iter().zip(planes.line(1)).zip(planes.line(2).iter().zip(planes.line(3)));
        for (pixel, ((red, green), (blue, alpha))) in pixels.iter_mut().zip(channels) {
            *pixel = [*red, *green, *blue, *alpha];
        }
        for ((mean, first), weights) in
            averaged.iter_mut().zip(&columns.firsts).zip(columns.weights.chunks_exact(columns.taps))
        {
            let mut sum = f32x4::splat(simd, 0.0);
            for (pixel, weight) in pixels[first - left..].iter().zip(weights) {
                sum = f32x4::load_array(simd, *pixel).mul_add(*weight, sum);
            }
            *mean = sum.to_array();
        }
        screen.convert_from_f32_slice(averaged.as_flattened());
    }
}
