//! `reins diff`.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use console::Term;
use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::{Value, json};

use crate::language::Words;
use crate::output::{Output, table};
use crate::page::{Tint, one_line};

const PAGES_AT_ONCE: usize = 128;

#[derive(clap::Parser)]
pub struct DiffArgs {
    /// The session whose turns' changes to show [default: none, for the uncommitted work in this folder]
    id: Option<String>,
    /// Only this turn
    #[arg(long, value_name = "N", requires = "id", group = "scope")]
    turn: Option<TurnNumber>,
    /// The uncommitted work in the session's folder, untracked files too
    #[arg(long, group = "scope")]
    uncommitted: bool,
    /// All that the branch has changed since it left its base, committed or not
    #[arg(long, group = "scope")]
    branch: bool,
    /// As --branch, against this branch or commit
    #[arg(long, value_name = "BASE", group = "scope")]
    base: Option<String>,
    /// The project folder [default: the current one]
    #[arg(long, value_name = "DIR", conflicts_with = "id")]
    cwd: Option<String>,
    /// List the files and their counts, and no lines
    #[arg(long)]
    stat: bool,
    /// Also print the lines of private files: those that are ignored, or named like .env
    #[arg(long)]
    private: bool,
    /// Only these files and folders, from the project's folder
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<String>,
}

impl DiffArgs {
    fn scope(&self, session: Option<&reins_protocol::Session>) -> ReviewScope {
        // A team's branch has no turns: all its work comes by merges.
        let is_a_teams =
            session.is_some_and(|found| found.turns == 0 && found.parent.is_some() && found.worktree.is_some());
        match self.turn {
            Some(turn) => ReviewScope::Turn { turn },
            None if self.branch || self.base.is_some() => ReviewScope::Branch { base: self.base.clone() },
            None if self.uncommitted || self.id.is_none() => ReviewScope::Uncommitted,
            None if is_a_teams => ReviewScope::Branch { base: None },
            None => ReviewScope::Session,
        }
    }

    fn wants(&self, file: &ReviewFile) -> bool {
        let holds = |wanted: &String| {
            let wanted = Path::new(wanted.trim_start_matches("./"));
            let mut names = [&file.path].into_iter().chain(&file.renamed_from);
            wanted.as_os_str() == "." || names.any(|name| Path::new(name).starts_with(wanted))
        };
        self.paths.is_empty() || self.paths.iter().any(holds)
    }

    fn prints_lines_of(&self, file: &ReviewFile) -> bool {
        !self.stat && (self.private || !file.private)
    }
}

pub async fn execute(kernel: &Kernel, args: DiffArgs, output: &Output) -> Result<()> {
    let session = args.id.as_deref().map(SessionId::from);
    let found = match &session {
        Some(id) => Some(kernel.session_page(id.clone(), None, 0).await?.session),
        None => None,
    };
    let cwd = found.as_ref().map(|found| &found.cwd).or(args.cwd.as_ref()).map_or(".", String::as_str).to_owned();
    let (mut files, mut base, mut outside) = (Vec::new(), None, Vec::new());
    let mut feed = kernel.review_open(cwd.clone(), session, args.scope(found.as_ref())).await?;
    loop {
        match feed.recv().await.ok_or_else(|| ReinsError::internal("The comparison ended half-way"))? {
            ReviewUpdate::Begun { base: named, outside: paths } => (base, outside) = (named, paths),
            ReviewUpdate::Files { files: more } => files.extend(more.into_iter().filter(|file| args.wants(file))),
            ReviewUpdate::Failed { error } => return Err(error),
            ReviewUpdate::Done => break,
        }
    }

    if !outside.is_empty() && !output.json {
        let heading = output.say((
            "Changed outside the project's folder, and not shown here, though a merge takes them too:",
            "以下文件在项目文件夹之外有改动，此处不显示，但合并时会一并带上：",
        ));
        output.progress(&outside.iter().fold(format!("{heading}\n"), |all, path| all + "  " + &one_line(path) + "\n"));
    }
    if files.is_empty() && outside.is_empty() && !output.json {
        output.progress(output.say(("Nothing has changed.\n", "没有任何更改。\n")));
        return Ok(());
    }
    if args.stat && !output.json {
        output.print(&stat(&files, output));
        return Ok(());
    }
    let (colours, mut described) = (Term::stdout().features().colors_supported(), Vec::new());
    for some in files.chunks(PAGES_AT_ONCE / 2) {
        let pages = Pages::read(kernel, &cwd, some.iter().filter(|file| args.prints_lines_of(file))).await?;
        for file in some {
            let hunks = args.prints_lines_of(file).then(|| hunks(file, &pages)).transpose()?;
            if output.json {
                described.push(describe(file, hunks));
            } else {
                let mut lines = header(file, hunks.is_some(), output);
                lines.extend(
                    hunks.map(|hunks| if colours { with_ends_marked(hunks) } else { hunks }).unwrap_or_default(),
                );
                let code = |tint: Tint| (colours && tint != Tint::Plain).then_some(tint as u8);
                output.print_lines(lines.iter().map(|(tint, line)| (code(*tint), line.as_str())));
            }
        }
    }
    if output.json {
        output.json_line(&json!({ "base": base, "outside": outside, "files": described }));
    }
    Ok(())
}

/// A line of the patch, with its line end.
type Line = (Tint, String);

struct Pages(HashMap<(ReviewContent, u32), Vec<String>>);

impl Pages {
    async fn read(kernel: &Kernel, cwd: &str, files: impl Iterator<Item = &ReviewFile>) -> Result<Self> {
        let sides = files.filter(|file| !file.hunks.is_empty()).flat_map(|file| file.old.iter().chain(&file.new));
        let mut wanted = Vec::new();
        for ReviewSide { content, lines, .. } in sides {
            let pages = 0..lines.div_ceil(REVIEW_PAGE_LINES);
            wanted.extend(pages.map(|page| ReviewPageRef { content: content.clone(), page: Some(page) }));
        }
        let mut pages = HashMap::new();
        for some in wanted.chunks(PAGES_AT_ONCE) {
            for (name, page) in some.iter().zip(kernel.review_pages(cwd.to_owned(), some.to_vec()).await?) {
                if let (Some(number), ReviewPage::Lines { lines }) = (name.page, page) {
                    pages.insert((name.content.clone(), number), lines);
                }
            }
        }
        Ok(Self(pages))
    }

    fn line(&self, side: Option<&ReviewSide>, index: u32) -> Option<&String> {
        self.0.get(&(side?.content.clone(), index / REVIEW_PAGE_LINES))?.get((index % REVIEW_PAGE_LINES) as usize)
    }
}

fn hunks(file: &ReviewFile, pages: &Pages) -> Result<Vec<Line>> {
    let (old, new) = (file.old.as_ref(), file.new.as_ref());
    let mut lines = Vec::new();
    for ReviewHunk { edits, .. } in &file.hunks {
        let (Some(first), Some(last)) = (edits.first(), edits.last()) else { continue };
        let above = first.old.min(REVIEW_CONTEXT_LINES);
        let below = (old.map_or(0, |old| old.lines) - last.old - last.removed).min(REVIEW_CONTEXT_LINES);
        let olds = first.old - above..last.old + last.removed + below;
        let news = first.new - above..last.new + last.added + below;
        let place = |range: &Range<u32>| format!("{},{}", range.start + u32::from(!range.is_empty()), range.len());
        lines.push((Tint::Cyan, format!("@@ -{} +{} @@\n", place(&olds), place(&news))));

        let (mut runs, mut done) = (Vec::new(), olds.start);
        for edit in edits {
            runs.push((Tint::Plain, ' ', old, done..edit.old));
            done = edit.old + edit.removed;
            runs.push((Tint::Red, '-', old, edit.old..done));
            runs.push((Tint::Green, '+', new, edit.new..edit.new + edit.added));
        }
        runs.push((Tint::Plain, ' ', old, done..olds.end));
        for (tint, sign, side, range) in runs {
            for index in range {
                let text = pages.line(side, index).ok_or_else(|| {
                    ReinsError::new(ErrorCode::TooLate, format!("{} changed while it was read", file.path))
                        .hint("Run the command again.")
                })?;
                let end = if text.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                lines.push((tint, format!("{sign}{text}{end}")));
            }
        }
    }
    Ok(lines)
}

/// On a screen, a line whose end alone has changed would look the same twice.
fn with_ends_marked(lines: Vec<Line>) -> Vec<Line> {
    let is_bare =
        |(_, line): &Line| line.starts_with([' ', '+', '-']) && !line.contains("\r\n") && !line.contains("\n\\");
    match lines.iter().any(is_bare) {
        true => lines.into_iter().map(|(tint, line)| (tint, line.replace("\r\n", "^M\n"))).collect(),
        false => lines,
    }
}

fn octal(side: &ReviewSide) -> &'static str {
    match side.mode {
        ReviewMode::Plain => "100644",
        ReviewMode::Executable => "100755",
        ReviewMode::Link => "120000",
        ReviewMode::Repository => "160000",
    }
}

fn mode_change(file: &ReviewFile) -> Option<(&'static str, &'static str)> {
    file.old.as_ref().map(octal).zip(file.new.as_ref().map(octal)).filter(|(old, new)| old != new)
}

/// In git's words, which pagers and other tools know.
fn header(file: &ReviewFile, with_lines: bool, output: &Output) -> Vec<Line> {
    let (from, to) = (one_line(file.renamed_from.as_ref().unwrap_or(&file.path)), one_line(&file.path));
    let mut lines = vec![format!("diff --git a/{from} b/{to}")];
    match (&file.old, &file.new) {
        (None, Some(new)) => lines.push(format!("new file mode {}", octal(new))),
        (Some(old), None) => lines.push(format!("deleted file mode {}", octal(old))),
        _ => lines.extend(mode_change(file).map(|(old, new)| format!("old mode {old}\nnew mode {new}"))),
    }
    if file.renamed_from.is_some() {
        lines.push(format!("rename from {from}\nrename to {to}"));
    }
    if !with_lines {
        lines.push(
            output.say(("Private file; --private prints its lines", "私密文件；--private 可显示其内容")).to_owned(),
        );
    } else if let Some(words) = uncompared(file.form) {
        lines.push(output.say(words).to_owned());
    } else if !file.hunks.is_empty() {
        let name = |side: &Option<ReviewSide>, name: String| side.as_ref().map_or("/dev/null".to_owned(), |_| name);
        lines.push(format!("--- {}\n+++ {}", name(&file.old, format!("a/{from}")), name(&file.new, format!("b/{to}"))));
    }
    lines.into_iter().map(|line| (Tint::Bold, line + "\n")).collect()
}

fn uncompared(form: ReviewForm) -> Option<Words> {
    Some(match form {
        ReviewForm::Text => return None,
        ReviewForm::Image => ("Image", "图片"),
        ReviewForm::Binary => ("Binary file", "二进制文件"),
        ReviewForm::TooLarge => ("Too large to compare", "文件过大，无法比较"),
        ReviewForm::Repository => ("Submodule or nested repository", "子模块或嵌套仓库"),
        ReviewForm::Filtered => ("Stored through a git filter", "通过 git 过滤器存储"),
        ReviewForm::Unreadable => ("Could not be read", "无法读取"),
    })
}

/// Its letter in a list, and its name in JSON.
fn status(file: &ReviewFile) -> (&'static str, &'static str) {
    match (&file.old, &file.new, &file.renamed_from) {
        (None, ..) => ("A", "added"),
        (_, None, _) => ("D", "deleted"),
        (.., Some(_)) => ("R", "renamed"),
        _ => ("M", "modified"),
    }
}

fn stat(files: &[ReviewFile], output: &Output) -> String {
    let row = |file: &ReviewFile| {
        let from = file.renamed_from.as_ref().map(|from| format!("{from} → ")).unwrap_or_default();
        let counts = || format!("+{} -{}", file.added, file.removed);
        let counts = uncompared(file.form).map_or_else(counts, |words| output.say(words).to_owned());
        [status(file).0.to_owned(), one_line(&format!("{from}{}", file.path)), counts]
    };
    let total = |count: fn(&ReviewFile) -> u32| files.iter().map(|file| u64::from(count(file))).sum::<u64>();
    let noun = output.say((if files.len() == 1 { "file" } else { "files" }, "个文件"));
    let rows = table(&files.iter().map(row).collect::<Vec<_>>());
    format!("{rows}{} {noun}, +{} -{}\n", files.len(), total(|file| file.added), total(|file| file.removed))
}

fn describe(file: &ReviewFile, hunks: Option<Vec<Line>>) -> Value {
    json!({
        "path": file.path,
        "status": status(file).1,
        "renamed_from": file.renamed_from,
        "old_mode": file.old.as_ref().map(octal),
        "new_mode": file.new.as_ref().map(octal),
        "form": file.form,
        "private": file.private,
        "added": file.added,
        "removed": file.removed,
        "hunks": hunks.map(|lines| lines.into_iter().map(|(_, line)| line).collect::<String>()),
    })
}
