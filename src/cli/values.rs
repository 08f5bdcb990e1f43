//! Single values as they are typed.

use crate::filters::clip::FPS;
use crate::filters::{Value, parse_number};
use crate::media::LARGEST_PICTURE;
use crate::media::video::{Rational, rate_near};
use crate::pixels::{Depth, Region, Size};

pub fn parse_region(text: &str) -> Result<Region, &'static str> {
    let corner = |text: &str| text.parse::<u32>().ok().map(|at| at as usize);
    let region = match Vec::from_iter(text.split('+'))[..] {
        [size, x, y] => parse_size(size).ok().zip(corner(x).zip(corner(y))),
        _ => None,
    };
    region.map(|(size, (x, y))| Region { x, y, size }).ok_or("write it like 640x480+100+50")
}

pub fn parse_rate(text: &str) -> Result<Rational, String> {
    if let Some(Value::Number(rate)) = FPS.parse(text) {
        Ok(rate_near(rate))
    } else {
        Err("give a number from 1 to 1000".into())
    }
}

pub fn parse_time(text: &str) -> Result<f64, &'static str> {
    let add = |so_far: f64, part: &str| Some(60.0 * so_far + parse_number(part).filter(|part| *part >= 0.0)?);
    text.trim_end_matches('s').splitn(3, ':').try_fold(0.0, add).ok_or("write seconds like 90.5, or like 1:30.5")
}

pub fn parse_memory(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|mebibytes| *mebibytes > 0).ok_or("give a whole number of mebibytes, such as 2048")
}

pub fn parse_depth(text: &str) -> Result<Depth, &'static str> {
    match text {
        "8" => Ok(Depth::Eight),
        "16" => Ok(Depth::Sixteen),
        "32" | "float" => Ok(Depth::Float),
        _ => Err("use 8, 16 or 32"),
    }
}

pub fn parse_bounds(text: &str) -> Result<Size, String> {
    let square = text.parse().ok().filter(|side| *side > 0).map(|side| Size::new(side, side));
    square.or_else(|| parse_size(text).ok()).ok_or("write it like 1920x1080, or like 2048 for the longer side".into())
}

pub fn parse_size(text: &str) -> Result<Size, String> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some((width.parse().ok()?, height.parse().ok()?)));
    match sides {
        Some((width, height)) if (1..=LARGEST_PICTURE).contains(&usize::saturating_mul(width, height)) => {
            Ok(Size::new(width, height))
        }
        _ => Err(format!("write it like 6000x4000, with at most {} megapixels", LARGEST_PICTURE / 1_000_000)),
    }
}
