//! A program on a pseudo-terminal, supervised like any other child.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use portable_pty::{MasterPty, PtySize, native_pty_system};
use tokio::sync::mpsc;

use crate::{Child, Environment, Launch, platform};

const READ_BYTES: usize = 16 << 10;
const BACKLOG: usize = 4;

/// Both channels are bounded: a program whose output is not taken is held up, as on a real terminal.
pub struct Terminal {
    /// The program and all that it starts. It has no pipes.
    pub child: Child,
    /// Raw bytes, cut anywhere. It closes once the program's tree is gone.
    pub output: mpsc::Receiver<Vec<u8>>,
    pub input: mpsc::Sender<Vec<u8>>,
    pub screen: Screen,
}

/// The terminal's own end, until the program has gone.
#[derive(Clone)]
pub struct Screen(Arc<Mutex<Option<Box<dyn MasterPty + Send>>>>);

impl Screen {
    pub fn resize(&self, columns: u16, rows: u16) -> io::Result<()> {
        let master = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        master.as_ref().map_or(Ok(()), |master| master.resize(size(columns, rows)).map_err(io::Error::other))
    }

    /// Windows ends the output only now, and may block until that has been read.
    fn close(&self) {
        let master = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        drop(master);
    }
}

impl Launch {
    /// Starts the program on a new terminal that calls itself an xterm. Needs a Tokio runtime.
    pub fn spawn_in_terminal(&self, columns: u16, rows: u16) -> io::Result<Terminal> {
        let program = self.startable()?;
        let launch = Self { env: self.env.clone().for_terminal(), ..self.clone() };
        let pair = native_pty_system().openpty(size(columns, rows)).map_err(io::Error::other)?;
        let reader = pair.master.try_clone_reader().map_err(io::Error::other)?;
        let writer = platform::terminal_writer(&*pair.master)?;
        let ((from_program, output), (input, to_program)) = (mpsc::channel(BACKLOG), mpsc::channel(BACKLOG));
        let (leash, ended) = platform::spawn_on_terminal(&launch, &program, &pair)?;
        drop(pair.slave);
        let screen = Screen(Arc::new(Mutex::new(Some(pair.master))));
        let closing = screen.clone();
        let watching = tokio::spawn(async move {
            let status = ended.await;
            tokio::task::spawn_blocking(move || closing.close());
            status
        });
        // portable-pty offers only blocking handles.
        thread::Builder::new().name("terminal-read".into()).spawn(move || read_all(reader, &from_program))?;
        thread::Builder::new().name("terminal-write".into()).spawn(move || write_all(to_program, writer))?;
        Ok(Terminal { child: Child::without_pipes(leash, watching), output, input, screen })
    }
}

impl Environment {
    /// The user's shell, and the arguments that the system's own terminal gives it.
    pub fn shell(&self) -> (std::path::PathBuf, &'static [&'static str]) {
        if cfg!(windows) {
            return (self.find("pwsh").unwrap_or_else(|| "powershell".into()), &["-NoLogo"]);
        }
        let chosen = self.folder("SHELL").and_then(|shell| self.locate(&shell));
        let shell = chosen.or_else(|| self.find("bash")).unwrap_or_else(|| "/bin/sh".into());
        (shell, if cfg!(target_os = "macos") { &["-l"] } else { &[] })
    }

    /// Without what describes the terminal that Reins itself was started from.
    fn for_terminal(self) -> Self {
        let stale = ["COLUMNS", "LINES", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TMUX", "TMUX_PANE", "VTE_VERSION"];
        let env = stale.into_iter().fold(self, Self::without);
        let env = env.with("TERM", "xterm-256color").with("COLORTERM", "truecolor").with("TERM_PROGRAM", "Reins");
        // An app opened from a dock has no locale, and a shell would then mangle all but ASCII.
        if cfg!(windows) || ["LC_ALL", "LC_CTYPE", "LANG"].iter().any(|name| env.get(name).is_some()) {
            return env;
        }
        env.with("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" })
    }
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize { cols: columns, rows, pixel_width: 0, pixel_height: 0 }
}

/// Reads to the end even when nobody listens, since a terminal with unread output may refuse to close.
fn read_all(mut reader: impl Read, output: &mpsc::Sender<Vec<u8>>) {
    let mut buffer = vec![0; READ_BYTES];
    loop {
        match reader.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(count) => drop(output.blocking_send(buffer[..count].to_vec())),
        }
    }
}

fn write_all(mut input: mpsc::Receiver<Vec<u8>>, mut writer: impl Write) {
    while input.blocking_recv().is_some_and(|bytes| writer.write_all(&bytes).is_ok()) {}
}
