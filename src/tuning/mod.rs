//! Finding good settings: grids of them to look at, and a search for the best against a reference.

mod fit;
mod knob;
mod score;
mod search;
mod sweep;

pub use fit::{Fit, Run};
pub use knob::{Knob, Span};
pub use score::{Metric, Rig};
pub use sweep::{Sweep, Tile, Window};
