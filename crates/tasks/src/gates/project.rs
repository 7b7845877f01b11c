//! A project's default gate: the `[gate]` table of its file, as the base branch has it.

use std::path::Path;

use reins_protocol::{Check, DEFAULT_CHECK_SECONDS, ErrorCode, Gate, GateMode, ReinsError, Result, Session};
use reins_workspace::git::Git;
use reins_workspace::project_file::{self, PATH};
use reins_workspace::undo::shown;
use serde::Deserialize;
use toml_edit::{Array, InlineTable, Item, Table, TableLike, Value};

use super::definition::validate;
use crate::review::{WrittenReview, save_review};

/// What a session's work is measured against.
#[derive(Clone, Debug)]
pub struct Base {
    /// A branch, or the commit that a worktree began from if that was on none.
    pub name: String,
    pub commit: String,
}

impl Base {
    /// None outside a repository, and before its first commit.
    pub fn of(session: &Session, git: &Git) -> Result<Option<Self>> {
        if let Some(worktree) = &session.worktree {
            let Some(name) = worktree.base.clone() else {
                return Ok(Some(Self { name: worktree.base_commit.clone(), commit: worktree.base_commit.clone() }));
            };
            let commit = git.tip(&name)?.ok_or_else(|| {
                ReinsError::new(ErrorCode::Gate, format!("The base branch {name} is gone, and its gate with it"))
                    .hint("Bring the branch back, or give the session a gate of its own.")
            })?;
            return Ok(Some(Self { name, commit }));
        }
        if git.root()?.is_none() {
            return Ok(None);
        }
        let Some(name) = git.base_branch(None)? else { return Ok(None) };
        Ok(git.tip(&name)?.map(|commit| Self { name, commit }))
    }
}

pub struct ProjectGate {
    pub base: Option<Base>,
    pub gate: Result<Gate>,
    /// The one whose file has it, which is what trust is given to.
    pub folder: String,
    /// As that file is now. None if it cannot be read.
    pub in_folder: Option<Gate>,
    /// The file speaks of a plan gate, even if it cannot be read.
    pub names_plan_gate: bool,
}

impl ProjectGate {
    /// `git` is in the project's own folder. No worktree is ever read, since the harness writes there. A subfolder is
    /// no way round its repository's gate: with none of its own, it has that of the nearest folder above it.
    pub fn read(session: &Session, git: Option<&Git>) -> Self {
        let base = git.map(|git| Ok(Base::of(session, git)?.map(|base| (git, base)))).transpose().map(Option::flatten);
        let project = Path::new(session.project());
        let (own, is_set) = Self::in_folder(project, 0, &base);
        if is_set {
            return own;
        }
        let above = project_file::folders_around(project).enumerate().skip(1);
        let found = above.map(|(up, folder)| Self::in_folder(folder, up, &base)).find(|(_, is_set)| *is_set);
        let Some((mut found, _)) = found else { return own };
        // With no worktree, what is scanned is named from the project's folder.
        if let (None, Ok(below)) = (&session.worktree, project.strip_prefix(&found.folder)) {
            let way_down = format!("{}/", shown(below));
            let rebased = |glob: &String| {
                glob.trim_start_matches("./")
                    .trim_start_matches('/')
                    .strip_prefix(&way_down)
                    .or(glob.starts_with('*').then_some(glob))
                    .map(str::to_owned)
            };
            for gate in found.gate.iter_mut().chain(&mut found.in_folder) {
                gate.skip = gate.skip.iter().filter_map(rebased).collect();
            }
        }
        found
    }

    /// Of a folder that is `up` levels above the project. Also says whether its file has a gate.
    fn in_folder(folder: &Path, up: usize, base: &Result<Option<(&Git, Base)>>) -> (Self, bool) {
        let (own, way_up) = (project_file::read(folder), "../".repeat(up));
        let mut names_plan_gate = own.as_ref().is_ok_and(|text| speaks_of_plan_gate(text));
        let text = match base {
            Ok(Some((git, base))) => git.file_at(&base.commit, &format!("./{way_up}{PATH}")).and_then(|bytes| {
                let bytes = bytes.unwrap_or_default();
                names_plan_gate |= speaks_of_plan_gate(&String::from_utf8_lossy(&bytes));
                project_file::text_of(&bytes).map_err(|error| on_branch(base, error))
            }),
            Ok(None) => own.clone(),
            Err(error) => Err(error.clone()),
        };
        let is_set = !text.as_ref().is_ok_and(|text| project_file::table(text, "gate") == Ok(Written::default()));
        let base = base.as_ref().ok().and_then(Option::as_ref).map(|(_, base)| base.clone());
        let read = |text: &str| parse(text).map(|gate| run_from(&way_up, gate));
        let gate =
            text.and_then(|text| read(&text).map_err(|error| base.iter().fold(error, |it, base| on_branch(base, it))));
        let in_folder = own.and_then(|text| read(&text)).ok();
        (Self { base, gate, folder: folder.to_string_lossy().into_owned(), in_folder, names_plan_gate }, is_set)
    }
}

fn on_branch(base: &Base, error: ReinsError) -> ReinsError {
    ReinsError { message: format!("On {}: {}", base.name, error.message), ..error }
}

/// Checks run in the session's folder, so those of a folder above it go there first.
fn run_from(way_up: &str, mut gate: Gate) -> Gate {
    for check in gate.checks.iter_mut().filter(|_| !way_up.is_empty()) {
        if let Check::Command { command, .. } = check {
            *command = format!("cd {}; {command}", way_up.trim_end_matches('/'));
        }
    }
    gate
}

fn speaks_of_plan_gate(text: &str) -> bool {
    let mut keys = text.lines().map(|line| line.split(['=', '#']).next().unwrap_or_default().to_lowercase());
    keys.any(|key| key.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == "plan"))
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
struct Written {
    mode: Option<String>,
    checks: Vec<WrittenCheck>,
    skip: Vec<String>,
    after_turn: Option<bool>,
    rounds: u32,
    review: Option<WrittenReview>,
    plan: Option<WrittenReview>,
}

#[derive(Deserialize, PartialEq)]
#[serde(untagged, deny_unknown_fields, expecting = "a check is a command in quotes, or { command, timeout }")]
enum WrittenCheck {
    Command(String),
    Timed { command: String, timeout: Option<u32> },
}

fn parse(text: &str) -> Result<Gate> {
    let written: Written = project_file::table(text, "gate")?;
    let mode = match &written.mode {
        None if written == Written::default() => GateMode::Off,
        None => GateMode::Advisory,
        Some(name) => GateMode::named(name).ok_or_else(|| {
            ReinsError::invalid(format!("{PATH} gives the gate the mode {name:?}"))
                .hint("Choose off, advisory or required.")
        })?,
    };
    let check = |written| match written {
        WrittenCheck::Command(command) => Check::Command { command, timeout: DEFAULT_CHECK_SECONDS },
        WrittenCheck::Timed { command, timeout } => {
            Check::Command { command, timeout: timeout.unwrap_or(DEFAULT_CHECK_SECONDS) }
        }
    };
    let Written { checks, skip, after_turn, rounds, review, plan, .. } = written;
    let [review, plan] = [review, plan].map(|written| written.map_or(Ok(None), WrittenReview::check));
    let after_turn = after_turn.unwrap_or(rounds > 0);
    let gate = Gate {
        mode,
        checks: checks.into_iter().map(check).collect(),
        skip,
        after_turn,
        rounds,
        review: review?,
        plan: plan?,
    };
    validate(&gate).map_err(|error| ReinsError { message: format!("{PATH}: {}", error.message), ..error })?;
    Ok(gate)
}

/// Writes the keys that differ into the project's own folder. Comments stay, except beside a check that is gone.
pub fn save_default(project: &Path, gate: &Gate) -> Result<()> {
    validate(gate)?;
    let old = parse(&project_file::read(project)?)?;
    project_file::edit(project, |document| {
        let Some(table) = project_file::table_mut(document, "gate") else { return };
        set(table, "mode", gate.mode.name().into());
        if gate.checks != old.checks {
            set_checks(table, &old.checks, &gate.checks);
        }
        if gate.skip != old.skip {
            set(table, "skip", Array::from_iter(&gate.skip).into());
        }
        if (gate.after_turn, gate.rounds) != (old.after_turn, old.rounds) {
            set(table, "after_turn", gate.after_turn.into());
            set(table, "rounds", i64::from(gate.rounds).into());
        }
        for (name, new, old) in [("review", &gate.review, &old.review), ("plan", &gate.plan, &old.plan)] {
            if new != old {
                save_review(table, name, new.as_ref());
            }
        }
    })
}

fn set(table: &mut dyn TableLike, key: &str, value: Value) {
    project_file::set(table, key, Some(value));
}

/// `old` is what the table holds, in its order.
fn set_checks(table: &mut dyn TableLike, old: &[Check], new: &[Check]) {
    let same_command = |one: &Check, other: &Check| match (one, other) {
        (Check::Command { command, .. }, Check::Command { command: other, .. }) => command == other,
        _ => false,
    };
    let entries = new.iter().filter_map(|check| {
        let Check::Command { command, timeout } = check else { return None };
        Some((old.iter().position(|old| same_command(old, check)), command, i64::from(*timeout)))
    });
    let mut place = table.iter_mut().find(|(key, _)| key.get().eq_ignore_ascii_case("checks")).map(|(_, item)| item);
    if let Some(Item::ArrayOfTables(tables)) = &mut place {
        let written: Vec<_> = tables.iter().cloned().collect();
        tables.clear();
        for (index, command, timeout) in entries {
            let mut entry: Table = index.and_then(|index| written.get(index)).cloned().unwrap_or_default();
            // Or it would be printed where it was, and the order could not change.
            entry.set_position(None);
            set(&mut entry, "command", command.into());
            set(&mut entry, "timeout", timeout.into());
            tables.push(entry);
        }
        return;
    }
    let written = place.and_then(|item| item.as_array()).cloned().unwrap_or_default();
    let on_lines = |text: Option<&str>| text.filter(|text| text.contains('\n')).map(str::to_owned);
    let mut array = Array::new();
    for (index, command, timeout) in entries {
        let before = index.and_then(|index| on_lines(written.get(index)?.decor().prefix()?.as_str()));
        let entry = InlineTable::from_iter([("command", Value::from(command)), ("timeout", timeout.into())]);
        array.push_formatted(Value::from(entry).decorated(before.unwrap_or_else(|| "\n  ".into()), ""));
    }
    array.set_trailing_comma(true);
    array.set_trailing(on_lines(written.trailing().as_str()).unwrap_or_else(|| "\n".into()));
    set(table, "checks", array.into());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gate(mode: GateMode, checks: &[(&str, u32)]) -> Gate {
        let check = |(command, timeout): &(&str, u32)| Check::Command { command: (*command).into(), timeout: *timeout };
        Gate { mode, checks: checks.iter().map(check).collect(), ..Gate::default() }
    }

    fn saved(text: &str, gate: &Gate) -> String {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join(".reins")).unwrap();
        std::fs::write(project.path().join(PATH), text).unwrap();
        save_default(project.path(), gate).unwrap();
        let text = project_file::read(project.path()).unwrap();
        assert_eq!(parse(&text).as_ref(), Ok(gate), "{text}");
        text
    }

    #[test]
    fn each_way_to_write_a_gate_gives_the_same_one() {
        for text in [
            "[gate]\nmode = 'required'\nchecks = ['make', { command = '测试', timeout = 5 }]",
            "\u{feff}[Gate]\r\n\r\nMode = 'Required'\r\nChecks = ['make', { Command = '测试', Timeout = 5 }]\r\n",
            "gate.mode = 'required'\n[[gate.checks]]\ncommand = 'make'\n[[gate.checks]]\ncommand = '测试'\ntimeout = 5",
        ] {
            let read = project_file::text_of(text.as_bytes()).and_then(|text| parse(&text));
            assert_eq!(read, Ok(gate(GateMode::Required, &[("make", 600), ("测试", 5)])), "{text}");
        }
        assert_eq!(parse("[worktree]\nsetup = 'make'"), Ok(Gate::default()));
    }

    #[test]
    fn reviews_are_read_and_saved_with_their_comments() {
        use reins_protocol::{ReviewCheck, Risk};
        let risk = Some(Risk { paths: Some(vec!["数据".into()]), modules: 3 });
        let review = Some(ReviewCheck { risk, ..ReviewCheck::by(Some("codex".into()), None) });
        let wanted = Gate { review, plan: Some(ReviewCheck::by(None, None)), ..gate(GateMode::Advisory, &[]) };
        assert_eq!(parse("[Gate.Review]\nHarness = ' Codex'\npaths = ['数据']\n[Gate.Plan]").as_ref(), Ok(&wanted));
        assert!(
            saved("[gate.review]\n# who\nharness = 'pi' # cheap\n", &wanted)
                .contains("# who\nharness = \"codex\" # cheap")
        );
        saved("gate = { mode = 'off' }", &wanted);
        saved("[gate.plan]\nwhen = 'risk'", &gate(GateMode::Off, &[]));
        for mistake in ["[gate.plan]\nharnes = 'pi'", "[gate.plan]\nwhen = 'riks'", "[gate]\nPlan = true", "[gate.plan"]
        {
            assert!(parse(mistake).is_err() && speaks_of_plan_gate(mistake), "{mistake}");
        }
        assert!(!speaks_of_plan_gate("[gate]\n# plan\nchecks = ['terraform plan'"));
    }

    #[test]
    fn a_mistake_is_never_read_as_a_weaker_gate() {
        for table in ["mode = 'requierd'", "mod = 'required'", "checks = 'make'", "checks = [{ cmd = 'a' }]", "mode ="]
        {
            assert!(parse(&format!("[gate]\n{table}")).unwrap_err().message.contains(PATH), "{table}");
        }
    }

    #[test]
    fn saving_keeps_comments_and_other_tables() {
        let text = "# top\n[worktree]\nsetup = 'npm ci' # deps\n\n# ours\n[gate]\n# how strict\nMode = 'off' # for now\n\
                    checks = [\n  # slow\n  'make',\n  'gone',\n  # the end\n]\n";
        let wanted = Gate { after_turn: true, rounds: 2, ..gate(GateMode::Required, &[("make", 9), ("a \"b\"", 600)]) };
        let text = saved(text, &wanted);
        for kept in ["# top", "setup = 'npm ci' # deps", "# ours", "# how strict", "# for now", "# slow", "# the end"] {
            assert!(text.contains(kept), "{kept} in {text}");
        }
        let tables = saved("[gate]\n# slow\n[[gate.checks]]\n# why\ncommand = 'make' # all\n", &wanted);
        assert!(["# slow", "# why", "# all"].iter().all(|kept| tables.contains(kept)), "{tables}");
        saved("", &wanted);
    }
}
