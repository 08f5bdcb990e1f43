//! Just enough Matroska to send raw frames through a pipe with their times.

use super::Rational;
use super::format::pixel_format;
use crate::pixels::YuvFormat;

const TICKS_PER_SECOND: i128 = 1_000_000;

/// An element's identifier and length. Lengths always take eight bytes.
fn opening(id: u32, length: usize) -> Vec<u8> {
    let id = id.to_be_bytes().into_iter().skip_while(|byte| *byte == 0);
    id.chain((1u64 << 56 | length as u64).to_be_bytes()).collect()
}

fn element(id: u32, parts: &[&[u8]]) -> Vec<u8> {
    [opening(id, parts.concat().len()), parts.concat()].concat()
}

fn number(id: u32, value: i128) -> Vec<u8> {
    element(id, &[&(value as u64).to_be_bytes()])
}

pub(super) fn header(format: YuvFormat, rate: Rational) -> Vec<u8> {
    let (width, height) = (number(0xb0, format.size.width as i128), number(0xba, format.size.height as i128));
    let video = element(0xe0, &[&width, &height, &element(0x2e_b524, &[&pixel_format(format).1])]);
    let (track_number, is_video, codec) = (number(0xd7, 1), number(0x83, 1), element(0x86, &[b"V_UNCOMPRESSED"]));
    let usual_length = number(0x23_e383, (rate.recip() * 1_000_000_000).round().to_integer());
    let tracks = element(0x1654_ae6b, &[&element(0xae, &[&track_number, &is_video, &codec, &usual_length, &video])]);
    let info = element(0x1549_a966, &[&number(0x2a_d7b1, 1_000_000_000 / TICKS_PER_SECOND)]);
    let segment_of_unknown_length = opening(0x1853_8067, (1 << 56) - 1);
    [element(0x1a45_dfa3, &[&element(0x4282, &[b"matroska"])]), segment_of_unknown_length, info, tracks].concat()
}

/// What goes before a frame of so many `bytes`: a cluster of its own, with one block.
pub(super) fn frame_header(start: Rational, bytes: usize) -> Vec<u8> {
    const KEY_FRAME_OF_TRACK_1: [u8; 4] = [0x81, 0, 0, 0x80];
    let time = number(0xe7, (start * TICKS_PER_SECOND).round().to_integer());
    let inside = [time, opening(0xa3, KEY_FRAME_OF_TRACK_1.len() + bytes), KEY_FRAME_OF_TRACK_1.into()].concat();
    [opening(0x1f43_b675, inside.len() + bytes), inside].concat()
}
