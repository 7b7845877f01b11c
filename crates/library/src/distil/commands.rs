//! A command that failed because of how it was called, and the one that then did the same job.

use reins_protocol::{MemoryDraft, MemoryKind};

use super::prose::has_any;
use super::{Lesson, Ran, Step, tail};

/// How much of an output's end says why it failed.
pub const OUTPUT_BYTES: usize = 1000;
pub const MAX_LINE_BYTES: usize = 200;
/// How many later commands may be the remedy.
const REACH: usize = 5;
const MAX_PER_TURN: usize = 2;

/// A failing test says none of these: it is the code that was wrong, and the next change puts it right.
const MISCALLED: &str = "command not found|: not found|is not recognized|unknown command|no such command|\
    no such subcommand|unknown option|unrecognized option|unrecognized arguments|unexpected argument|unknown flag|\
    missing script|no rule to make target|no module named|externally-managed-environment|could not find `cargo.toml`|\
    could not read package.json|go.mod file not found|no configuration file|is not set|must be set|\
    eunsupportedprotocol|eresolve|requires the features|permission denied|未找到命令|找不到命令|不是内部或外部命令";
/// They look around or move files, which teaches nothing about a project.
const CHORES: &str = "ls|ll|cat|head|tail|grep|rg|ag|find|fd|tree|which|type|command|whereis|echo|printf|test|[|pwd|cd|\
    wc|sed|awk|jq|file|stat|diff|cmp|sort|rm|mv|cp|mkdir|touch|chmod|chown|ln|sleep|true|false|kill|ps|git|curl|wget|\
    sudo|apt|apt-get|brew|export|source|less|man";

pub fn find(steps: &[Step]) -> Vec<Lesson> {
    let turns = steps.split(|step| matches!(step, Step::Said(_)));
    let of_turn = |turn: &[Step]| {
        let mut lessons: Vec<Lesson> = Vec::new();
        for (failure, reason, remedy) in (0..turn.len()).filter_map(|place| remedied(&turn[place..])) {
            let works = format!("`{}` works", remedy.line);
            if lessons.len() < MAX_PER_TURN && !lessons.iter().any(|known| known.content.text.starts_with(&works)) {
                let text = format!("{works} where `{}` fails", failure.line);
                let content = MemoryDraft { why: Some(reason), ..MemoryDraft::new(MemoryKind::Command, text) };
                // The harness chose it after reading an output, which the reason also quotes.
                lessons.push(Lesson { content, untrusted: true });
            }
        }
        lessons
    };
    turns.flat_map(of_turn).collect()
}

/// If the first step is a miscalled command: that, why it failed, and what worked.
fn remedied(steps: &[Step]) -> Option<(Call<'_>, String, Call<'_>)> {
    let (Step::Ran(first), rest) = steps.split_first()? else { return None };
    let failure = Call::of(first).filter(|call| first.failed || call.is_piped)?;
    let reason = complaint(first)?;
    // After an edit, it may be the edit that helped.
    let later = rest.iter().take_while(|step| **step != Step::Edited);
    let later = later.filter_map(|step| if let Step::Ran(ran) = step { Some(ran) } else { None }).take(REACH);
    let worked = |ran| Call::of(ran).filter(|call| !(ran.failed || call.is_piped && complaint(ran).is_some()));
    let worked: Vec<_> = later.filter_map(worked).collect();
    // Then something was installed or started, and the command was right all along.
    if worked.iter().any(|call| call.line == failure.line) {
        return None;
    }
    let remedy = worked.into_iter().find(|call| call.does_job_of(&failure))?;
    Some((failure, reason, remedy))
}

fn complaint(ran: &Ran) -> Option<String> {
    let line = tail(&ran.output, OUTPUT_BYTES).lines().find(|line| has_any(line, MISCALLED))?;
    // Cutting a long line could leave half a secret, which would no longer be known for one.
    let is_plain = line.len() <= MAX_LINE_BYTES && !line.contains(char::is_control);
    let phrase = || MISCALLED.split('|').find(|phrase| has_any(line, phrase)).unwrap_or_default();
    Some(if is_plain { line.trim() } else { phrase() }.to_owned())
}

struct Call<'a> {
    /// Without what only trims its output.
    line: &'a str,
    /// The last command of the line, without variables and flags. The first is the program.
    words: Vec<&'a str>,
    /// Its exit code is then another program's.
    is_piped: bool,
}

impl<'a> Call<'a> {
    fn of(ran: &'a Ran) -> Option<Self> {
        let whole = ran.line.trim();
        let is_one_off = ["\n", "`", "||", ";", "<<", "$(", "/tmp/"].iter().any(|part| whole.contains(part));
        if is_one_off || whole.len() > MAX_LINE_BYTES || whole.contains(char::is_control) {
            return None;
        }
        let line = whole.split('|').next()?.trim_end().trim_end_matches("2>&1").trim_end();
        let last: Vec<_> = line.rsplit("&&").next()?.split_whitespace().skip_while(|word| word.contains('=')).collect();
        let asks = last.iter().any(|word| matches!(*word, "--help" | "-h" | "help" | "--version" | "-V" | "-c" | "-e"));
        let words: Vec<_> = last.into_iter().filter(|word| !word.starts_with('-')).collect();
        let program = name_of(words.first()?);
        let is_chore = CHORES.split('|').any(|chore| chore == program);
        (!asks && !is_chore).then_some(Self { line, words, is_piped: whole.contains('|') })
    }

    fn does_job_of(&self, failure: &Call) -> bool {
        let Some((program, arguments)) = failure.words.split_first() else { return false };
        let program = name_of(program);
        // `python3` does for `python`, and `test:unit` for `test`.
        let has = |word: &str| self.words.iter().any(|own| own.starts_with(word) || name_of(own).starts_with(word));
        let installs = |call: &Call| call.words.iter().any(|word| matches!(*word, "install" | "add" | "i" | "show"));
        let gets_program = installs(self) && (!installs(failure) || self.words.last() == Some(&program));
        let mut arguments = arguments.iter().filter(|word| **word != "run").peekable();
        let is_related = arguments.peek().is_some() || has(program);
        is_related && arguments.all(|word| has(word)) && !gets_program
    }
}

fn name_of(program: &str) -> &str {
    program.rsplit(['/', '\\']).next().unwrap_or(program)
}
