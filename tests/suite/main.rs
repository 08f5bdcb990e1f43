//! All tests, in one program so that it is linked once. `tests/run` installs what they need.

mod clips;
mod oracle;
mod scenes;
mod support;

mod accuracy;
mod adjustments;
mod batch;
mod colour;
mod command_line;
mod comparing;
mod comparing_window;
mod controls;
mod corners;
mod crop;
mod dehaze;
mod drivers;
mod editing;
mod endurance;
mod files;
mod fuzzing;
mod interpolation;
mod kernel_folder;
mod masks;
mod metadata;
mod oclgrind;
mod preview;
mod registry;
mod text;
mod tuning;
mod video_faults;
mod video_picture;
mod video_timing;
mod video_window;
mod window;
