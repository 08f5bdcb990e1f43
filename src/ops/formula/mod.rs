//! Per-pixel arithmetic that is written once, as Rust expressions, and runs on either back end.
//!
//! The expressions record their operations. OpenCL gets them as one generated kernel, and the CPU
//! runs them on blocks that stay in its cache. Plain numbers become arguments, so only a change
//! of structure compiles anything.

mod cpu;
mod opencl;
mod real;

use std::cell::RefCell;

pub use real::Real;

use crate::compute::{Backend, Planes, Result};
use crate::pixels::{LUMA_WEIGHTS, Size};

/// Operands are the indices of earlier nodes.
#[derive(Clone, Copy, Hash)]
enum Node {
    Input { planes: usize, channel: usize },
    Constant(usize),
    Column,
    Row,
    Apply(Operation, usize, usize),
}

/// Those of one operand are given it twice.
#[derive(Clone, Copy, Hash)]
enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    IsBelow,
    Sqrt,
    Exp2,
    Log2,
}

impl Operation {
    /// What is the same at every pixel is worked out once.
    fn of_constants(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::IsBelow => f32::from(a < b),
            Self::Sqrt => a.sqrt(),
            Self::Exp2 => a.clamp(-100.0, 100.0).exp2(),
            Self::Log2 => a.max(Real::TINY).log2(),
        }
    }
}

#[derive(Default)]
struct Record {
    nodes: Vec<Node>,
    constants: Vec<f32>,
    inputs: Vec<Planes>,
}

pub struct Formula {
    size: Size,
    record: RefCell<Record>,
}

impl Formula {
    pub fn new(size: Size) -> Self {
        Self { size, record: RefCell::default() }
    }

    /// A value for each plane.
    pub fn channels(&self, planes: &Planes) -> Vec<Real<'_>> {
        assert_eq!(planes.size(), self.size);
        let index = self.record.borrow().inputs.len();
        self.record.borrow_mut().inputs.push(planes.clone());
        (0..planes.channels()).map(|channel| self.push(Node::Input { planes: index, channel })).collect()
    }

    /// The first plane.
    pub fn plane(&self, planes: &Planes) -> Real<'_> {
        self.channels(planes)[0]
    }

    pub fn constant(&self, value: f32) -> Real<'_> {
        let index = self.record.borrow().constants.len();
        self.record.borrow_mut().constants.push(value);
        self.push(Node::Constant(index))
    }

    /// The pixel's column and row.
    pub fn position(&self) -> [Real<'_>; 2] {
        [self.push(Node::Column), self.push(Node::Row)]
    }

    /// A plane for each of `outputs`. `name` is the kernel's, and shows in timings.
    pub fn run(&self, on: &Backend, name: &'static str, outputs: &[Real]) -> Result<Planes> {
        let (record, mut planes) = (self.record.borrow(), on.planes(self.size, outputs.len())?);
        let outputs: Vec<usize> = outputs.iter().map(|output| output.node).collect();
        match on {
            Backend::Cpu(cpu) => cpu::run(cpu, name, &record, &outputs, &mut planes)?,
            Backend::OpenCl(cl) => opencl::run(cl, name, &record, &outputs, &planes)?,
        }
        Ok(planes)
    }

    fn constant_at(&self, node: usize) -> Option<f32> {
        let record = self.record.borrow();
        if let Node::Constant(index) = record.nodes[node] { Some(record.constants[index]) } else { None }
    }

    fn push(&self, node: Node) -> Real<'_> {
        let nodes = &mut self.record.borrow_mut().nodes;
        nodes.push(node);
        Real { formula: self, node: nodes.len() - 1 }
    }
}

/// Of grey or colour channels.
pub fn luma_of<'a>(channels: &[Real<'a>]) -> Real<'a> {
    match *channels {
        [red, green, blue] => red * LUMA_WEIGHTS[0] + green * LUMA_WEIGHTS[1] + blue * LUMA_WEIGHTS[2],
        _ => channels[0],
    }
}
