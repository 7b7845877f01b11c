//! Text with `{{ inputs.NAME }}` and `{{ steps.ID.FIELD }}` in it. It is read once, so no value is ever read as more.

use reins_protocol::{WorkflowInput, WorkflowInputKind, WorkflowRun};

use super::wording::status_of;

/// What a file may refer to.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub inputs: &'a [WorkflowInput],
    pub steps: &'a [String],
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Reference {
    Input(String, WorkflowInputKind),
    Step(usize, Field),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Output,
    Status,
    ExitCode,
    Folder,
}

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(String),
    /// With how many lines of the template come before it.
    Value(Reference, u32),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template(Vec<Part>);

pub(super) fn same(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

impl Names<'_> {
    pub fn step(&self, id: &str) -> Result<usize, String> {
        let found = self.steps.iter().position(|step| same(step, id.trim()));
        found.ok_or_else(|| unknown("step", id, self.steps.iter().map(String::as_str)))
    }

    /// None if the words are not meant as a reference, as in the templates of other tools.
    pub fn reference(&self, words: &str) -> Option<Result<Reference, String>> {
        let input = |name: &str| self.inputs.iter().find(|input| same(&input.name, name));
        let path: Vec<_> = words.split('.').map(str::trim).collect();
        let (first, rest) = path.split_first()?;
        Some(match (first.to_lowercase().as_str(), rest) {
            ("inputs", [name]) => input(name)
                .map(|input| Reference::Input(input.name.clone(), input.kind))
                .ok_or_else(|| unknown("input", name, self.inputs.iter().map(|input| input.name.as_str()))),
            ("steps", [id, field]) => self.step(id).and_then(|step| Ok(Reference::Step(step, Field::named(field)?))),
            ("inputs" | "input" | "steps" | "step", [_, ..]) => {
                Err(format!("`{words}` names no value. Write `inputs.NAME` or `steps.ID.output`"))
            }
            (_, []) if input(first).is_some() => Err(format!("`{words}` names no value. Write `inputs.{words}`")),
            _ => return None,
        })
    }
}

pub(super) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    const MOST_NAMED: usize = 20;
    let known: Vec<_> = known.filter(|name| !name.is_empty()).take(MOST_NAMED).collect();
    let name = reins_protocol::title_of(name);
    match known.is_empty() {
        true => format!("unknown {what} `{name}`. The workflow has none"),
        false => format!("unknown {what} `{name}`. Choose from {}", known.join(", ")),
    }
}

impl Field {
    fn named(name: &str) -> Result<Self, String> {
        let all = [
            ("output", Self::Output),
            ("status", Self::Status),
            ("exit_code", Self::ExitCode),
            ("folder", Self::Folder),
        ];
        let found = all.iter().find(|(known, _)| same(known, name));
        found.map(|(_, field)| *field).ok_or_else(|| unknown("field", name, all.iter().map(|(known, _)| *known)))
    }
}

impl Reference {
    pub fn value(&self, run: &WorkflowRun) -> String {
        match self {
            Self::Input(name, _) => run.inputs.get(name).cloned(),
            Self::Step(index, field) => run.steps.get(*index).and_then(|step| match field {
                Field::Output => step.progress.task.result.clone(),
                Field::Status => Some(status_of(&step.progress).to_owned()),
                Field::ExitCode => step.progress.exit_code.map(|code| code.to_string()),
                Field::Folder => step.progress.folder.clone(),
            }),
        }
        .unwrap_or_default()
    }
}

impl Template {
    /// A value is text, and so cannot make the prompt a slash command.
    pub fn fill_prompt(&self, run: &WorkflowRun) -> String {
        let text = self.fill(run);
        let is_written = matches!(self.0.first(), Some(Part::Text(start)) if start.trim_start().starts_with('/'));
        if text.trim_start().starts_with('/') && !is_written { format!("The task:\n\n{text}") } else { text }
    }

    /// Each mistake comes with how many lines of the text are before it.
    pub(super) fn parse(text: &str, names: Names, mut mistake: impl FnMut(u32, String)) -> Self {
        const LONGEST: usize = 200;
        let (mut parts, mut taken, mut at) = (Vec::new(), 0, 0);
        let (mut lines, mut counted) = (0, 0);
        while let Some(open) = text[at..].find("{{").map(|open| at + open) {
            at = open + 1;
            let ahead = &text[open + 2..text.floor_char_boundary(open + LONGEST)];
            let (inner, is_closed) = ahead.split_once("}}").map_or((ahead, false), |(inner, _)| (inner, true));
            let Some(reference) = names.reference(inner.trim()) else { continue };
            (lines, counted) = (lines + text[counted..open].matches('\n').count() as u32, open);
            match reference {
                _ if !is_closed => mistake(lines, "`{{` is never closed. End the value's name with `}}`".to_owned()),
                Err(message) => mistake(lines, message),
                Ok(reference) => {
                    parts.extend((taken < open).then(|| Part::Text(text[taken..open].to_owned())));
                    parts.push(Part::Value(reference, lines));
                    taken = open + inner.len() + 4;
                    at = taken;
                }
            }
        }
        parts.extend((taken < text.len()).then(|| Part::Text(text[taken..].to_owned())));
        Self(parts)
    }

    /// Its text, if no value goes into it.
    pub(super) fn literal(&self) -> Option<&str> {
        match &self.0[..] {
            [] => Some(""),
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    pub(super) fn references(&self) -> impl Iterator<Item = (&Reference, u32)> {
        self.0.iter().filter_map(|part| match part {
            Part::Value(reference, lines) => Some((reference, *lines)),
            Part::Text(_) => None,
        })
    }

    pub(super) fn uses_steps(&self) -> bool {
        self.references().any(|(reference, _)| matches!(reference, Reference::Step(..)))
    }

    pub(super) fn fill(&self, run: &WorkflowRun) -> String {
        let fill = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Value(reference, _) => reference.value(run),
        };
        self.0.iter().map(fill).collect()
    }

    /// One argument, unless it is nothing but an input of arguments.
    pub(super) fn fill_arguments(&self, run: &WorkflowRun) -> Vec<String> {
        match &self.0[..] {
            [Part::Value(Reference::Input(_, WorkflowInputKind::Arguments), _)] => {
                shlex::split(&self.fill(run)).unwrap_or_default()
            }
            _ => vec![self.fill(run)],
        }
    }
}
