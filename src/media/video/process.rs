//! A running ffmpeg or ffprobe, which never outlives its owner.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::media::Cause;

pub type IsCancelled<'a> = &'a dyn Fn() -> bool;

/// How often a wait looks for a cancellation.
pub(super) const POLL: Duration = Duration::from_millis(20);
/// Playlists and scripts are left out, as they would make ffmpeg open whatever they name.
const CONTAINERS: &str =
    "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,yuv4mpegpipe,nut,ivf,gif,apng,h264,hevc,m4v,mpegvideo";

/// With `file:` before it, no name can pass for an option, a URL or a protocol.
pub(super) fn file(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

pub(super) fn input(command: &mut Command, path: &Path) {
    command
        .args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-fflags", "+genpts", "-i"])
        .arg(file(path));
}

/// `level` is the least that it logs.
pub(super) fn command(program: &str, level: &str) -> Command {
    let mut command = Command::new(program);
    command
        .args(["-hide_banner", "-v", &format!("repeat+{level}")])
        .env("AV_LOG_FORCE_NOCOLOR", "1")
        .env_remove("FFREPORT");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(super) struct Process {
    pub child: Child,
    program: String,
}

impl Process {
    /// Also returns the lines of its log, as they come.
    pub fn start(command: &mut Command) -> Result<(Self, Receiver<String>), Cause> {
        let program = command.get_program().display().to_string();
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Cause::NoFfmpeg,
            _ => Cause::Ffmpeg(format!("{program} could not be started ({error})")),
        })?;
        let (log, (sender, lines)) = (child.stderr.take().expect("it is piped"), mpsc::channel());
        std::thread::spawn(move || {
            let mut lines = BufReader::new(log).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim().to_owned()))
        });
        Ok((Self { child, program }, lines))
    }

    /// Waits for its end. If that is a failure, `complaint` is asked what it has logged.
    pub fn finish(
        &mut self,
        is_cancelled: IsCancelled,
        complaint: impl FnOnce() -> Option<String>,
    ) -> Result<(), Cause> {
        let status = loop {
            match self.child.wait_timeout(POLL).map_err(Cause::Unreadable)? {
                _ if is_cancelled() => return Err(Cause::Cancelled),
                Some(status) => break status,
                None => {}
            }
        };
        match status.code() {
            Some(0) => Ok(()),
            Some(_) => Err(Cause::Ffmpeg(match complaint() {
                Some(line) if line.contains("fps_mode") => {
                    "this ffmpeg is too old; install version 5.1 or later".into()
                }
                Some(line) => format!("{} failed: {}", self.program, plain(&line)),
                None => format!("{} failed ({status})", self.program),
            })),
            None => Err(Cause::Ffmpeg(format!("{} was stopped ({status})", self.program))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only for a process that is gone already.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A line of the log without the names and addresses in brackets before it.
pub(super) fn plain(line: &str) -> &str {
    line.rsplit_once("] ").filter(|_| line.starts_with('[')).map_or(line, |(_, text)| text).trim_end_matches(['.', '!'])
}

/// Whether a line tells of data that is lost. ffmpeg also calls much an error that is harmless.
pub(super) fn tells_of_damage(line: &str) -> bool {
    const SIGNS: [&str; 12] = [
        "corrupt",
        "error while decoding",
        "decoding error",
        "error submitting packet",
        "error parsing nal",
        "invalid nal",
        "could not find ref",
        "partial file",
        "ended prematurely",
        "truncating packet",
        "ebml number",
        "exceeds containing master",
    ];
    SIGNS.iter().any(|sign| line.to_lowercase().contains(sign))
}
