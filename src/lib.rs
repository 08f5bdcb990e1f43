//! Lightbench: edge-aware filters and frame interpolation, live on OpenCL or the CPU.
//!
//! `docs/architecture.md` says how the modules fit. Each uses only those listed before it.

pub mod storage;

pub mod pixels;

mod machine;
pub mod media;

pub mod compute;

pub mod ops;

pub mod devices;

pub mod filters;

pub mod recipe;

pub mod render;

pub mod tuning;

pub mod export;

pub mod display;

pub mod ui;

pub mod cli;
