//! From a file's text to a workflow. Every mistake is noted, so that one pass shows them all.

use std::path::Path;

use reins_protocol::*;
use reins_tasks::gates::validate_check;
use reins_tasks::graph::{MAX_CHECKS, MAX_NEEDS, MAX_ROUNDS, MAX_TIMEOUT};
use toml_edit::{Document, Item, Value};

use super::condition::Condition;
use super::definition::{Action, DEFAULT_PARALLEL, Step, Who, Workflow};
use super::fields::{Fields, Source, Text};
use super::template::{Names, Reference, Template, same, unknown};
use super::{inputs, links};

const MAX_STEPS: usize = 200;
const MAX_INPUTS: usize = 50;
const MAX_PARALLEL: u32 = 8;
const MAX_NAME_CHARS: usize = 40;
const MAX_DELAY: u32 = 3600;

const COMMON: [&str; 5] = ["id", "needs", "if", "timeout", "may_fail"];
/// The key that makes a step of each kind, first, and the others that it may have.
const KINDS: [(WorkflowStepKind, &[&str]); 5] = [
    (WorkflowStepKind::Prompt, &["prompt", "harness", "model", "access", "retries", "delay", "worktree"]),
    (WorkflowStepKind::Command, &["run", "env", "retries", "delay", "fix", "worktree"]),
    (WorkflowStepKind::Gate, &["gate", "env", "retries", "delay", "fix", "worktree"]),
    (WorkflowStepKind::Review, &["review", "model", "goal", "plan", "base", "retries", "delay", "fix", "worktree"]),
    (WorkflowStepKind::Pause, &["pause"]),
];

const NO_SHELL_TEXT: &str = "a value cannot go into a command line, where the shell would run it as code. Put it in \
    the environment, as in env = { NAME = \"{{ inputs.name }}\" }, and write \"$NAME\"; or give `run` a list of \
    arguments, as in [\"program\", \"{{ inputs.name }}\"]";

pub fn parse(text: &str) -> Workflow {
    let source = Source::new(text);
    let mut workflow = match Document::parse(text) {
        Ok(document) => read(&source.fields(document.as_table(), 1)),
        Err(error) => {
            let line = source.line(error.span()).unwrap_or(1);
            let written = text.lines().nth(line as usize - 1).unwrap_or_default();
            let advice = match written.contains(['\u{A0}', '\u{3000}', '“', '”', '‘', '’', '＝', '，']) {
                true => ". Type the line's quotes, spaces and signs as plain ASCII",
                false => "",
            };
            source.mistake(line, format!("this is not TOML: {}{advice}", error.message().trim()));
            Workflow::default()
        }
    };
    workflow.mistakes = source.mistakes();
    workflow
}

fn read(top: &Fields) -> Workflow {
    let source = top.source;
    // A name is taken for a comment: the file's is the one that counts.
    top.only(&["name", "description", "parallel", "input", "step"]);
    let (inputs, mut tables) = (read_inputs(top), top.tables("step"));
    if let Some(extra) = tables.get(MAX_STEPS) {
        source.mistake(extra.line, format!("a workflow can have at most {MAX_STEPS} steps"));
        tables.clear();
    } else if tables.is_empty() && top.get("step").is_none_or(|(item, _)| item.as_array().is_some_and(|a| a.is_empty()))
    {
        source.mistake(1, "there are no steps. Add a [[step]] with an `id` and a `run`");
    }
    let mut ids = Vec::new();
    for table in &tables {
        if table.get("id").is_none() {
            source.mistake(table.line, "this step has no `id`");
        }
        let id = table.text("id").map(|id| new_name(source, "step", id.text.trim(), id.line, ids.iter()));
        ids.push(id.unwrap_or_default());
    }
    let names = Names { inputs: &inputs, steps: &ids };
    let step = |(index, fields)| StepReader { fields, names, uses: Vec::new() }.read(index);
    let steps = tables.iter().enumerate().map(step).collect();
    let workflow = Workflow {
        description: top.text("description").map(|text| text.text.trim().to_owned()).unwrap_or_default(),
        parallel: top.number("parallel", 1..=MAX_PARALLEL, "").unwrap_or(DEFAULT_PARALLEL),
        inputs,
        steps,
        mistakes: Vec::new(),
    };
    links::check(&workflow, source);
    workflow
}

fn new_name<'a>(
    source: &Source,
    what: &str,
    name: &str,
    line: u32,
    mut taken: impl Iterator<Item = &'a String>,
) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    if !is_plain || !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        source.mistake(line, format!("the name of this {what} must be 1 to {MAX_NAME_CHARS} letters, digits, - or _"));
    } else if taken.any(|other| same(other, name)) {
        source.mistake(line, format!("duplicate {what} `{name}`. Give each its own name"));
    }
    title_of(name)
}

fn read_inputs(top: &Fields) -> Vec<WorkflowInput> {
    let (source, mut inputs) = (top.source, Vec::<WorkflowInput>::new());
    for (name, line, item) in top.table("input", "[input.NAME]").map(|table| table.entries).unwrap_or_default() {
        if inputs.len() == MAX_INPUTS {
            source.mistake(line, format!("a workflow can have at most {MAX_INPUTS} inputs"));
            break;
        }
        let name = new_name(source, "input", name, line, inputs.iter().map(|input| &input.name));
        let mut input =
            WorkflowInput { name, kind: WorkflowInputKind::Text, description: String::new(), default: None };
        match item.as_table_like() {
            Some(table) => describe_input(&mut input, &source.fields(table, line)),
            None => {
                source.mistake(line, format!("an input is a table: write [input.{}], and its `default`", input.name))
            }
        }
        inputs.push(input);
    }
    inputs
}

fn describe_input(input: &mut WorkflowInput, fields: &Fields) {
    use WorkflowInputKind::{Arguments, Harness};
    fields.only(&["description", "default", "type"]);
    input.description = fields.text("description").map(|text| text.text.trim().to_owned()).unwrap_or_default();
    if let Some(Text { text, line, .. }) = fields.text("type") {
        let kinds = [("text", WorkflowInputKind::Text), ("harness", Harness), ("arguments", Arguments)];
        match kinds.iter().find(|(name, _)| same(name, text.trim())) {
            Some((_, kind)) => input.kind = *kind,
            None => fields.source.mistake(line, unknown("type", text, kinds.iter().map(|(name, _)| *name))),
        }
    }
    input.default = match fields.get("default") {
        Some((Item::Value(Value::Integer(number)), _)) => Some(number.value().to_string()),
        Some((Item::Value(Value::Boolean(flag)), _)) => Some(flag.value().to_string()),
        _ => fields.text("default").map(|text| text.text.to_owned()),
    };
    if let Some(fault) = input.default.as_ref().and_then(|default| inputs::fault(input, default)) {
        fields.source.mistake(fields.line_of("default"), format!("the default {fault}"));
    }
}

struct StepReader<'a> {
    fields: &'a Fields<'a>,
    names: Names<'a>,
    uses: Vec<(usize, u32)>,
}

impl StepReader<'_> {
    fn read(mut self, index: usize) -> Step {
        let (fields, names) = (self.fields, self.names);
        let (kind, key) = self.kind();
        let action = self.action(kind);
        let written = fields.texts("needs");
        if written.len() > MAX_NEEDS {
            self.mistake("needs", format!("a step can need at most {MAX_NEEDS} others. Gather some behind one step"));
        }
        let mut needs: Vec<_> = written.into_iter().take(MAX_NEEDS).filter_map(|need| self.step(need)).collect();
        needs.sort_unstable();
        needs.dedup();
        let condition = fields.text("if").and_then(|text| match Condition::parse(text.text, names) {
            Ok(condition) => Some((condition, text.line)),
            Err(message) => {
                fields.source.mistake(text.line, message);
                None
            }
        });
        let fix = fields.text("fix").and_then(|text| Some((self.step(text)?, text.line)));
        let worktree = match fields.get("worktree") {
            Some((Item::Value(Value::Boolean(own)), line)) => own.value().then_some((index, line)),
            _ => fields.text("worktree").and_then(|text| Some((self.step(text)?, text.line))),
        };
        self.uses.extend(condition.iter().flat_map(|(condition, line)| condition.steps().map(|step| (step, *line))));
        self.uses.extend(fix.into_iter().chain(worktree.filter(|(owner, _)| *owner != index)));

        let id_of = |index: usize| names.steps[index].clone();
        let harness_key = if kind == WorkflowStepKind::Review { "review" } else { "harness" };
        let shown = WorkflowStep {
            id: id_of(index),
            kind,
            line: fields.line,
            needs: needs.iter().copied().map(id_of).collect(),
            text: self.written(if kind == WorkflowStepKind::Review { "goal" } else { key }).unwrap_or_default(),
            harness: self.written(harness_key),
            condition: self.written("if"),
            retries: fields.number("retries", 0..=MAX_ROUNDS, "").unwrap_or_default(),
            fix: fix.map(|(step, _)| id_of(step)),
            may_fail: fields.flag("may_fail"),
            worktree: worktree.map(|(step, _)| id_of(step)),
        };
        Step {
            shown,
            action,
            harness_line: fields.line_of(harness_key),
            needs,
            needs_line: fields.line_of("needs"),
            condition,
            fix,
            worktree,
            timeout: fields.number("timeout", 1..=MAX_TIMEOUT, " of seconds"),
            delay: fields.number("delay", 0..=MAX_DELAY, " of seconds").unwrap_or_default(),
            env: self.env(),
            uses: self.uses,
        }
    }

    fn mistake(&self, key: &str, message: impl Into<String>) {
        self.fields.source.mistake(self.fields.line_of(key), message);
    }

    fn step(&self, id: Text) -> Option<usize> {
        self.names.step(id.text).map_err(|message| self.fields.source.mistake(id.line, message)).ok()
    }

    fn written(&self, key: &str) -> Option<String> {
        let (item, _) = self.fields.get(key)?;
        let Some(list) = item.as_array() else { return item.as_str().map(|text| text.trim().to_owned()) };
        Some(list.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(if key == "gate" { "\n" } else { " " }))
    }

    /// With the key that says so.
    fn kind(&self) -> (WorkflowStepKind, &'static str) {
        let given: Vec<_> = KINDS.iter().filter(|(_, keys)| self.fields.get(keys[0]).is_some()).collect();
        if let [(kind, keys)] = given[..] {
            self.fields.only(&[&COMMON[..], *keys].concat());
            return (*kind, keys[0]);
        }
        let mut all: Vec<_> = KINDS.iter().flat_map(|(_, keys)| keys.iter().copied()).chain(COMMON).collect();
        all.sort_unstable();
        all.dedup();
        self.fields.only(&all);
        let message = "a step has exactly one of `run`, `prompt` with `harness`, `gate`, `review` and `pause`";
        self.fields.source.mistake(self.fields.line, message);
        given.first().map_or((WorkflowStepKind::Pause, "pause"), |(kind, keys)| (*kind, keys[0]))
    }

    fn action(&mut self, kind: WorkflowStepKind) -> Action {
        let fields = self.fields;
        match kind {
            WorkflowStepKind::Prompt => {
                if fields.get("harness").is_none() {
                    self.mistake("prompt", "a prompt needs a `harness` to go to");
                }
                Action::Prompt { who: self.who("harness"), access: self.access(), prompt: self.filled("prompt") }
            }
            WorkflowStepKind::Command if fields.get("run").is_some_and(|(item, _)| item.is_array()) => self.arguments(),
            WorkflowStepKind::Command => {
                Action::Line(fields.text("run").map(|line| self.command_line(line)).unwrap_or_default())
            }
            WorkflowStepKind::Gate if fields.get("gate").and_then(|(item, _)| item.as_bool()) == Some(true) => {
                Action::Gate(None)
            }
            WorkflowStepKind::Gate => {
                let lines = fields.texts("gate");
                if lines.len() > MAX_CHECKS {
                    self.mistake("gate", format!("a gate can have at most {MAX_CHECKS} commands"));
                }
                Action::Gate(Some(lines.into_iter().map(|line| self.command_line(line)).collect()))
            }
            WorkflowStepKind::Review => {
                let (plan, base) = (self.template("plan"), self.template("base"));
                if plan.is_some() && base.is_some() {
                    self.mistake("base", "a review is of a `plan`, or of the changes since a `base`, and not of both");
                }
                Action::Review { who: self.who("review"), goal: self.template("goal").unwrap_or_default(), plan, base }
            }
            WorkflowStepKind::Pause => Action::Pause(self.filled("pause")),
        }
    }

    fn template_of(&mut self, text: Text) -> Template {
        let source = self.fields.source;
        let template =
            Template::parse(text.text, self.names, |lines, message| source.mistake(text.line_after(lines), message));
        for (reference, lines) in template.references() {
            if let Reference::Step(step, _) = reference {
                self.uses.push((*step, text.line_after(lines)));
            }
        }
        template
    }

    fn template(&mut self, key: &str) -> Option<Template> {
        self.fields.text(key).map(|text| self.template_of(text))
    }

    /// One that must say something, if it is there.
    fn filled(&mut self, key: &str) -> Template {
        if self.written(key).is_some_and(|text| text.is_empty()) {
            self.mistake(key, format!("`{key}` is empty"));
        }
        self.template(key).unwrap_or_default()
    }

    fn who(&mut self, key: &str) -> Who {
        let who = Who { harness: self.filled(key), model: self.template("model").unwrap_or_default() };
        for (key, template) in [(key, &who.harness), ("model", &who.model)] {
            if template.uses_steps() {
                self.mistake(key, format!("`{key}` is checked before anything runs, so only an input can go into it"));
            }
        }
        who
    }

    /// With none, it has all that the run has.
    fn access(&self) -> Access {
        let Some(Text { text, .. }) = self.fields.text("access") else { return Access::Full };
        Access::ALL.into_iter().find(|level| same(level.name(), text.trim())).unwrap_or_else(|| {
            self.mistake("access", unknown("access level", text, Access::ALL.map(Access::name).into_iter()));
            Access::ReadOnly
        })
    }

    fn command_line(&self, line: Text) -> String {
        let mistake = |lines, message: &str| self.fields.source.mistake(line.line_after(lines), message);
        let template = Template::parse(line.text, self.names, |lines, _| mistake(lines, NO_SHELL_TEXT));
        template.references().for_each(|(_, lines)| mistake(lines, NO_SHELL_TEXT));
        if validate_check(&Check::Command { command: line.text.to_owned(), timeout: 1 }).is_err() {
            mistake(0, "a command line must be text, from 1 byte to 4 KB. Put a long one in a script");
        }
        line.text.to_owned()
    }

    fn arguments(&mut self) -> Action {
        let written = self.fields.texts("run");
        let arguments: Vec<_> = written.iter().map(|text| self.template_of(*text)).collect();
        if self.written("run").is_some_and(|text| text.trim().is_empty()) {
            self.mistake("run", "`run` names no program");
        } else if arguments.first().is_some_and(Template::uses_steps) {
            self.mistake("run", "a step's output cannot be the program that runs. Pass it as an argument");
        }
        if let Some(index) = shell_text(&arguments) {
            self.fields.source.mistake(written[index].line, NO_SHELL_TEXT);
        }
        Action::Arguments(arguments)
    }

    fn env(&mut self) -> Vec<(String, Template)> {
        let Some(table) = self.fields.table("env", "env = { NAME = \"value\" }") else { return Vec::new() };
        let mut env = Vec::new();
        for (name, line, item) in &table.entries {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_plain || name.chars().next().is_none_or(|first| first.is_ascii_digit()) {
                table.source.mistake(*line, "a variable's name is letters, digits and _, and begins with no digit");
            }
            // Names of variables differ by their case, so each is read as a table of its own.
            let alone = Fields { source: table.source, line: *line, entries: vec![(*name, *line, *item)] };
            env.extend(alone.text(name).map(|text| ((*name).to_owned(), self.template_of(text))));
        }
        env
    }
}

/// An argument that holds a value, and that a shell among the earlier ones would read as its script.
fn shell_text(arguments: &[Template]) -> Option<usize> {
    let program = |argument: &Template| Some(Path::new(argument.literal()?).file_stem()?.to_str()?.to_lowercase());
    let has_value = |index: &usize| arguments[*index].literal().is_none();
    let word = |index: usize| arguments[index].literal().unwrap_or_default();
    let letters = |index: usize| word(index).strip_prefix(['-', '+']).filter(|flags| !flags.starts_with('-'));
    // Each `o` is followed by an option's name, as in `-o pipefail`.
    let names = |index: usize| letters(index).map_or(0, |flags| flags.matches(['o', 'O']).count());
    let is_flag =
        |index: &usize| word(*index).starts_with(['-', '+']) || (0..*index).any(|at| at + names(at) >= *index);
    let takes_script =
        |index: &usize| word(*index) == "--command" || letters(*index).is_some_and(|flags| flags.contains('c'));
    (0..arguments.len()).find_map(|shell| {
        let mut later = shell + 1..arguments.len();
        // What follows a script's file is the script's own. A word after a doubtful option may be that option's value.
        let is_file = |index: &usize| {
            let takes_nothing = |flags: &str| flags == "-" || flags.chars().all(|flag| "eluvx".contains(flag));
            let is_free = *index == shell + 1
                || !has_value(&(index - 1)) && word(index - 1).strip_prefix(['-', '+']).is_none_or(takes_nothing);
            !has_value(&shell) && !has_value(index) && !is_flag(index) && is_free
        };
        // A program that a value names may be a shell.
        match program(&arguments[shell]).or_else(|| (shell == 0).then(|| "sh".to_owned()))?.as_str() {
            "sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "mksh" | "csh" | "tcsh" | "fish" => {
                later.find(|index| takes_script(index) || is_file(index)).filter(takes_script)?;
                later.find(|index| !is_flag(index)).filter(has_value)
            }
            // These join all their arguments into one line.
            "cmd" | "powershell" | "pwsh" if shell == 0 => later.find(has_value),
            _ => None,
        }
    })
}
