//! The `edit` tool.

use std::sync::Arc;

use futures::future::BoxFuture;
use reins_protocol::line_at;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Files;
use super::change::Original;
use super::endings::{View, with_line_feeds};
use crate::tools::call::{blocking, spec};
use crate::tools::disk::MAX_FILE_BYTES;
use crate::tools::{Prepared, Spec, Tool, parse};

/// How many places an error names.
const NAMED_PLACES: usize = 8;

pub struct Edit(pub(super) Arc<Files>);

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "file_path")]
    path: String,
    old_string: String,
    new_string: String,
    replace_all: Option<bool>,
}

impl Tool for Edit {
    fn spec(&self) -> Spec {
        spec(
            "edit",
            "Replace exact text in a file that you have read. old_string must occur once, so include enough of what \
             is around it. Leave out the line numbers that read adds. The file keeps its line endings.",
            &["path", "old_string", "new_string"],
            json!({
                "path": { "type": "string" },
                "old_string": { "type": "string" },
                "new_string": { "type": "string" },
                "replace_all": { "type": "boolean", "description": "Replace every occurrence" },
            }),
        )
    }

    fn only_reads(&self) -> bool {
        false
    }

    fn prepare(self: Arc<Self>, arguments: Value) -> BoxFuture<'static, Result<Prepared, String>> {
        Box::pin(blocking(move |_| {
            let Arguments { path, old_string, new_string, replace_all } = parse(arguments)?;
            let original = Original::open(&self.0, &path)?;
            let label = &original.label;
            let text = original.text().ok_or_else(|| format!("{label} does not exist. Use write to create it."))?;
            let (text, count) = replaced(text, &old_string, &new_string, replace_all.unwrap_or(false))?;
            let report = format!("Edited {label} in {count} place{}.", if count == 1 { "" } else { "s" });
            original.change_to(text, "edit", report)
        }))
    }
}

/// The new text, and in how many places it differs.
pub(super) fn replaced(original: &str, old: &str, new: &str, all: bool) -> Result<(String, usize), String> {
    let (old, new) = (with_line_feeds(old), with_line_feeds(new));
    let Some(initial) = old.chars().next() else {
        return Err("old_string is empty. Give the text to replace, or use write for a whole file.".to_owned());
    };
    if old == new {
        return Err("old_string and new_string are the same, so nothing would change.".to_owned());
    }
    let view = View::of(original);
    let mut starts: Vec<_> = view.text.match_indices(&old).map(|(start, _)| start).collect();
    let Some(&first) = starts.first() else { return Err(not_found(&view.text, &old)) };
    if !all && starts.len() == 1 {
        // A second occurrence may overlap the first, as `}\n}` does in three closing lines.
        let after = first + initial.len_utf8();
        starts.extend(view.text[after..].find(&old).map(|found| after + found));
    }
    if !all && starts.len() > 1 {
        let lines: Vec<_> = starts.iter().take(NAMED_PLACES).map(|at| line_at(&view.text, *at).to_string()).collect();
        return Err(format!(
            "old_string occurs {} times, starting with lines {}. Include more of what is around the one that you \
             mean, or set replace_all.",
            starts.len(),
            lines.join(", ")
        ));
    }
    if starts.len().saturating_mul(new.len()) as u64 > MAX_FILE_BYTES {
        return Err(format!("The file would be larger than the limit of {} MiB.", MAX_FILE_BYTES >> 20));
    }
    Ok((view.replace(starts.iter().map(|start| *start..start + old.len()), &new), starts.len()))
}

/// Names the likeliest slip. It quotes nothing, since no permission has been given yet.
fn not_found(text: &str, old: &str) -> String {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let is_numbered =
        |line: &str| line.split_once('\t').is_some_and(|(number, _)| number.trim().parse::<u32>().is_ok());
    let opening = old.lines().map(str::trim).find(|line| !line.is_empty());
    let near = opening.and_then(|opening| text.find(opening)).map(|at| line_at(text, at));
    let hint = match near {
        _ if old.lines().all(is_numbered) => "Leave out the number and tab that read puts before each line.".to_owned(),
        _ if opening.is_some() && squeezed(text).contains(&squeezed(old)) => {
            "It is there with other spaces, tabs or line breaks. Copy those exactly.".to_owned()
        }
        Some(line) => format!("Its first line is at line {line}, but what follows differs. Read that part again."),
        None => "Read the file again, and copy the text exactly.".to_owned(),
    };
    format!("old_string is not in the file. {hint}")
}
