//! Reins's own log, in `logs/` of the home. Every line passes the redactor.

use std::io::{self, Write};
use std::path::Path;

use reins_redact::redact;
use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::SubscriberExt;

const DAYS_KEPT: usize = 7;

/// Sends this process's log to the home. Reins works without one, so a failure is not an error.
pub fn log_to(home: &Path) {
    let Ok(home) = crate::home::prepare(home) else { return };
    let folder = home.join("logs");
    let files = Builder::new().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(DAYS_KEPT);
    if std::fs::create_dir_all(&folder).is_ok()
        && let Ok(files) = files.build(folder)
    {
        let _ = tracing::subscriber::set_global_default(subscriber(files));
    }
}

fn subscriber(files: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) -> impl tracing::Subscriber {
    // The MCP library quotes URLs and servers' replies, which may hold a secret that the redactor cannot tell.
    let without_mcp = filter_fn(|record| !record.target().starts_with("rmcp"));
    tracing_subscriber::fmt().with_writer(Redacting(files)).log_internal_errors(false).finish().with(without_mcp)
}

struct Redacting<W>(W);

impl<'a, W: MakeWriter<'a>> MakeWriter<'a> for Redacting<W> {
    type Writer = Redacting<W::Writer>;

    fn make_writer(&'a self) -> Self::Writer {
        Redacting(self.0.make_writer())
    }
}

impl<W: Write> Write for Redacting<W> {
    /// The formatter writes each record whole, so no secret is split between calls.
    fn write(&mut self, record: &[u8]) -> io::Result<usize> {
        self.0.write_all(redact(&String::from_utf8_lossy(record)).as_bytes())?;
        Ok(record.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_secret_does_not_reach_the_log() {
        let file = tempfile::NamedTempFile::new().unwrap();
        tracing::subscriber::with_default(super::subscriber(file.reopen().unwrap()), || {
            tracing::warn!(url = "https://me:hunter2@example.com/repo", "clone failed");
        });
        let log = std::fs::read_to_string(file.path()).unwrap();
        assert!(log.contains("clone failed") && log.contains("example.com") && !log.contains("hunter2"), "{log}");
    }
}
