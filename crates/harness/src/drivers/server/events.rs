//! Splits a stream of server-sent events. Only their data is of use.

use reins_process::MAX_LINE;

#[derive(Default)]
pub struct EventReader {
    line: Vec<u8>,
    /// The event's data lines so far, each with its line feed.
    data: String,
}

impl EventReader {
    /// The data of each event that this chunk completes.
    pub fn read(&mut self, chunk: &[u8]) -> Result<Vec<String>, String> {
        let mut events = Vec::new();
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(piece);
            if self.line.len() + self.data.len() > MAX_LINE {
                return Err(format!("it sent an event longer than {} MB", MAX_LINE >> 20));
            }
            if !piece.ends_with(b"\n") {
                continue;
            }
            let line = std::mem::take(&mut self.line);
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_end_matches(['\r', '\n']);
            if let Some(data) = line.strip_prefix("data:") {
                self.data.extend([data.strip_prefix(' ').unwrap_or(data), "\n"]);
            } else if line.is_empty() && self.data.pop().is_some() {
                events.push(std::mem::take(&mut self.data));
            }
        }
        Ok(events)
    }
}
