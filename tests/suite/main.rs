//! All tests, in one program so that it is linked once. `tests/run` installs what they need.

mod oracle;
mod scenes;
mod support;

mod accuracy;
mod batch;
mod colour;
mod command_line;
mod controls;
mod corners;
mod drivers;
mod files;
mod interpolation;
mod metadata;
mod preview;
mod registry;
mod text;
mod window;
