//! Runs `reins --json` from lines as a person would type them, and notes what it prints.

use std::collections::BTreeMap;
use std::fs;

use reins_testkit::Lab;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shape::shape;
use crate::support::{Finished, Running, Terminal};

pub struct Visitor {
    pub lab: Lab,
    /// What [`Self::read`] was told.
    pub answers: Vec<Answer>,
    /// A word such as `LEAD` in a line stands for its value.
    names: BTreeMap<&'static str, String>,
    /// The line that first gave each shape.
    firsts: BTreeMap<String, String>,
    shapes: String,
}

#[derive(Deserialize, Serialize)]
pub struct Answer {
    pub arguments: Vec<String>,
    pub printed: Value,
}

impl Visitor {
    pub fn new(lab: Lab) -> Self {
        Self { lab, answers: Vec::new(), names: BTreeMap::new(), firsts: BTreeMap::new(), shapes: String::new() }
    }

    #[track_caller]
    pub fn run(&mut self, line: &str) -> Value {
        self.exits(0, line)
    }

    /// Of a stream, only the first and last lines are a promise. It gives the last.
    #[track_caller]
    pub fn exits(&mut self, code: i32, line: &str) -> Value {
        let running = self.start(line);
        self.note_end(line, running.finish().exited(code))
    }

    /// Keeps the value at `pointer` under a name.
    #[track_caller]
    pub fn name(&mut self, name: &'static str, pointer: &str, line: &str) {
        let printed = self.run(line);
        self.set(name, printed.pointer(pointer).and_then(Value::as_str).unwrap());
    }

    /// For a line that changes nothing, and whose answer depends on the home alone. It must hold `expected`.
    #[track_caller]
    pub fn read(&mut self, line: &str, expected: &str) {
        let mut printed = self.run(line);
        assert!(printed.to_string().contains(expected), "`{line}` has no {expected:?}: {printed}");
        if let Value::Array(rows) = &mut printed {
            rows.retain(|row| row["source"] != "built_in");
        }
        self.answers.push(Answer { arguments: self.arguments(line), printed });
    }

    pub fn set(&mut self, name: &'static str, value: &str) {
        self.names.insert(name, value.to_owned());
    }

    /// `path` starts at the project.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.lab.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn start(&self, line: &str) -> Running {
        self.lab.start(&self.arguments(line).iter().map(String::as_str).collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn note_end(&mut self, line: &str, Finished { code, stdout, stderr }: Finished) -> Value {
        let (place, text) = if stdout.is_empty() { (", on stderr", stderr) } else { ("", stdout) };
        let mut values: Vec<Value> =
            serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect();
        let last = values.pop().unwrap();
        let command = line.split(' ').next().unwrap();
        if let Some(first) = values.first() {
            self.note(&format!("{command} … (first line)"), first);
        }
        let code = code.unwrap();
        self.note(
            &if code == 0 { format!("{line}{place}") } else { format!("{line} (exits with {code}{place})") },
            &last,
        );
        last
    }

    pub fn note(&mut self, line: &str, printed: &Value) {
        let shape = shape(printed);
        let shown = match self.firsts.get(&shape) {
            Some(first) if first == line => return,
            Some(first) => format!("  as for: {first}\n"),
            None => {
                self.firsts.insert(shape.clone(), line.to_owned());
                shape
            }
        };
        self.shapes += &format!("$ reins {line}\n{shown}\n");
    }

    pub fn take_shapes(&mut self) -> String {
        std::mem::take(&mut self.shapes)
    }

    fn arguments(&self, line: &str) -> Vec<String> {
        let words = shlex::split(&format!("--json {line}")).unwrap().into_iter();
        words.map(|word| self.names.get(word.as_str()).cloned().unwrap_or(word)).collect()
    }
}
