//! A formula as a kernel. One work-item makes four pixels, padding included.

use super::{Node, Operation, Real, Record};
use crate::compute::opencl::{Argument, OpenCl, Source, Struct};
use crate::compute::{Planes, Result};
use crate::pixels::Size;
use crate::storage::digest;

/// With the other arguments, these stay within the 1024 bytes that every device takes.
const MOST_CONSTANTS: usize = 224;

pub(super) fn run(cl: &OpenCl, name: &'static str, record: &Record, outputs: &[usize], planes: &Planes) -> Result<()> {
    let mut constants = Struct([[0f32; 32]; MOST_CONSTANTS / 32]);
    constants.0.as_flattened_mut()[..record.constants.len()].copy_from_slice(&record.constants);
    let shape = planes.shape();
    let mut arguments: Vec<&dyn Argument> = vec![&constants, &shape, planes];
    arguments.extend(record.inputs.iter().map(|input| input as &dyn Argument));

    let text = source(name, record, outputs);
    let kernel = cl.kernel(Source { name, files: &[(name, &text)] }, name, &[("STRUCTURE", digest(&text) as usize)])?;
    kernel.run(Size::new(planes.size().width.div_ceil(4), planes.size().height), &arguments)
}

fn source(name: &str, record: &Record, outputs: &[usize]) -> String {
    let inputs: String =
        (0..record.inputs.len()).map(|n| format!(", global const float4 *restrict input{n}")).collect();
    let values =
        record.nodes.iter().enumerate().map(|(n, node)| format!("const float4 v{n} = {};\n", expression(*node)));
    let stores = outputs.iter().enumerate().map(|(channel, n)| format!("output[{channel} * plane + index] = v{n};\n"));
    format!(
        "typedef struct {{ float values[{MOST_CONSTANTS}]; }} Constants;
        kernel void {name}(const Constants constants, Shape shape, global float4 *restrict output{inputs}) {{
        const int2 quad = own_pixel();
        if (!is_inside(shape, quad * (int2)(4, 1))) return;
        const int index = quad.y * (shape.stride / 4) + quad.x, plane = shape.plane / 4;
        {}}}",
        values.chain(stores).collect::<String>()
    )
}

fn expression(node: Node) -> String {
    match node {
        Node::Input { planes, channel } => format!("input{planes}[{channel} * plane + index]"),
        Node::Constant(index) => format!("constants.values[{index}]"),
        Node::Column => "(float4)(0, 1, 2, 3) + (float)(4 * quad.x)".into(),
        Node::Row => "(float)quad.y".into(),
        Node::Apply(operation, a, b) => match operation {
            Operation::Add => format!("v{a} + v{b}"),
            Operation::Subtract => format!("v{a} - v{b}"),
            Operation::Multiply => format!("v{a} * v{b}"),
            Operation::Divide => format!("v{a} / v{b}"),
            Operation::Min => format!("fmin(v{a}, v{b})"),
            Operation::Max => format!("fmax(v{a}, v{b})"),
            Operation::IsBelow => format!("1.0f - step(v{b}, v{a})"),
            Operation::Sqrt => format!("sqrt(v{a})"),
            Operation::Exp2 => format!("exp2(clamp(v{a}, -100.0f, 100.0f))"),
            Operation::Log2 => format!("log2(fmax(v{a}, {:e}f))", Real::TINY),
        },
    }
}
