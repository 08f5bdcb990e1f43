//! Exporting from the window: the dialog, its remembered choices, and the work in the background.

mod choices;
mod dialog;
mod running;

pub use dialog::{ExportDialog, Order};
pub use running::Running;
