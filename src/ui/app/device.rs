//! Choosing a device, and changing to another.

use super::App;
use crate::compute::opencl::list_devices;
use crate::devices::{Choice, Survey};
use crate::display::open_for_window;
use crate::ui::live::Live;
use crate::ui::tasks::Message;
use crate::ui::widgets;

impl App {
    pub(super) fn choose_device(&mut self, choice: Choice) {
        self.device = (choice, true);
        let (known, program) = (self.survey.clone(), self.program.clone());
        self.tasks.spawn(move || {
            let mut survey = known.unwrap_or_else(|| Survey::remembered(&program));
            let mut number = survey.resolve(choice);
            // Loading the drivers is slow, so it is done here. It also shows whether the card is still there.
            if let Ok(Some(chosen)) = number
                && !list_devices()
                    .is_ok_and(|all| all.iter().any(|device| device.is_same_as(&survey.devices[chosen].info)))
            {
                survey = Survey::fresh(&program);
                number = survey.resolve(choice);
            }
            Message::Surveyed(survey, choice, number)
        });
    }

    pub(super) fn use_device(&mut self, number: Option<usize>) -> Result<(), Box<dyn std::error::Error>> {
        let live = match number.zip(self.survey.as_ref()) {
            Some((number, survey)) => {
                let (backend, route) =
                    open_for_window(self.gl.as_ref(), &survey.devices[number].info, self.memory_limit)?;
                Live::new(backend.with_kernels(self.kernels.as_ref().map(|(folder, _)| folder)), route, &self.tasks)?
            }
            None if self.live.as_ref().is_some_and(|live| live.reader.device.is_cpu()) => return Ok(()),
            None => Live::on_cpu(self.memory_limit, &self.tasks)?,
        };
        self.let_go_of_device();
        if let (Some(old), Some(new)) = (self.live.replace(live), &mut self.live) {
            new.take_over_from(old);
        }
        Ok(())
    }

    pub(super) fn give_up_device(&mut self, failure: &str) {
        self.notices.error(format!("{failure}. The status bar can choose the device again."));
        self.device = (Choice::Cpu, false);
        self.use_device(None).unwrap_or_else(|error| self.notices.error(error));
        self.tasks.context.request_repaint();
    }

    /// Stops all that works on the device, but for exports.
    pub(super) fn let_go_of_device(&mut self) {
        self.canvas.release_textures();
        self.comparing.sides = None;
        self.sweeping.stop();
        self.auto_tune.stop();
    }

    /// Why there is no device to compare the CPU with.
    pub(super) fn why_cpu_alone(&self) -> String {
        match (&self.survey, self.device) {
            (_, (Choice::Cpu, _)) => "Choose a device below to compare the CPU with.".into(),
            (None, _) | (_, (_, true)) => "Looking for an OpenCL device…".into(),
            (Some(survey), _) => format!("{}.", widgets::capitalised(&survey.why_no_gpu())),
        }
    }
}
