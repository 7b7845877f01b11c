//! The results of `reins storage`, for reading.

use jiff::tz::TimeZone;
use reins_protocol::*;

use super::words;
use crate::output::{Output, table};

pub fn report(report: &StorageReport, output: &Output) -> String {
    let row = |words, bytes| [output.say(words).to_owned(), size(bytes)];
    let mut kinds: Vec<_> = report.kinds.iter().map(|kind| row(words::kind(kind.kind), kind.bytes)).collect();
    kinds.push(row(("Total", "合计"), report.bytes));
    let mut parts = vec![table(&kinds)];

    let headings = |name, detail| {
        let content = [StorageKind::Messages, StorageKind::ToolOutput, StorageKind::Images].map(words::kind);
        [("Size", "大小"), content[0], content[1], content[2], detail, name].map(|words| output.say(words).to_owned())
    };
    let cells = |content: ContentSize, name: &str, detail: String| {
        let [all, messages, tools, images] =
            [content.bytes(), content.messages, content.tool_output, content.images].map(size);
        [all, messages, tools, images, detail, name.to_owned()]
    };
    if !report.projects.is_empty() {
        let mut rows = vec![headings(("Project", "项目"), ("Sessions", "会话数"))];
        rows.extend(report.projects.iter().map(|one| cells(one.size, &one.path, one.sessions.to_string())));
        parts.push(table(&rows));
    }
    if !report.sessions.is_empty() {
        let mut rows = vec![headings(("Session", "会话"), ("Id", "ID"))];
        rows.extend(report.sessions.iter().map(|one| {
            let mark = if one.deleted { output.say((" (deleted)", "（已删除）")) } else { "" };
            cells(one.size, &format!("{}{mark}", one.title), one.id.to_string())
        }));
        parts.push(table(&rows));
    }
    if report.bin.count > 0 {
        let (label, how) = (("Sessions in the bin: ", "回收站中的会话："), ("To erase them:", "如需清除："));
        let Amount { count, bytes } = report.bin;
        parts.push(format!(
            "{}{count} ({})\n{} reins storage empty-bin\n",
            output.say(label),
            size(bytes),
            output.say(how)
        ));
    }
    if report.kinds.iter().any(|kind| kind.kind == StorageKind::Snapshots) {
        parts.push(format!("{}\n", output.say(words::PRUNING)));
    }
    if report.too_big_to_back_up {
        let words =
            ("The sessions are over 2 GB, so no automatic backup is taken.", "会话超过 2 GB，因此不会自动备份。");
        parts.push(output.say(words).to_owned());
    }
    parts.join("\n")
}

pub fn compacted(Compacted { before, after }: Compacted, output: &Output) -> String {
    match before.checked_sub(after) {
        Some(saved @ 1..) => {
            format!("{} {} ({} → {})", output.say(("Gave back", "已释放")), size(saved), size(before), size(after))
        }
        _ => output.say(("There was nothing to give back.", "没有可释放的空间。")).to_owned(),
    }
}

pub fn swept(Swept { removed, held }: Swept, output: &Output) -> String {
    let words = match (held, removed.count) {
        (true, _) => (
            "Nothing was removed: a damaged database that was set aside may use these files. See `reins storage backups`.",
            "未移除任何文件：已另行保存的损坏数据库可能仍在使用它们。请查看 `reins storage backups`。",
        ),
        (false, 0) => ("No unused file is over an hour old.", "没有超过一小时的未使用文件。"),
        (false, count) => {
            return format!("{}{count} ({})", output.say(("Files removed: ", "已移除的文件：")), size(removed.bytes));
        }
    };
    output.say(words).to_owned()
}

pub fn check(check: &StorageCheck, output: &Output) -> String {
    let mut text = String::new();
    for problem in &check.problems {
        text += output.say(words::problem(problem.kind));
        if let (Some(session), Some(title)) = (&problem.session, &problem.title) {
            text += &format!(": {session}  {title}");
        }
        text += &format!("\n  {}\n  {}\n", problem.detail, output.say(words::next_step(problem)));
    }
    if check.more > 0 {
        text += &format!("{}{}\n", output.say(("Not listed: ", "未列出：")), check.more);
    }
    let StorageCheck { sessions, events, blobs, .. } = check;
    text += &match output.is_chinese() {
        true => format!("已检查 {sessions} 个会话、{events} 个事件和 {blobs} 个文件。"),
        false => format!("Checked sessions: {sessions}, events: {events}, files: {blobs}. "),
    };
    text + if check.is_sound() { output.say(("All is sound.", "一切正常。")) } else { "" }
}

pub fn backed_up(backup: &Backup, output: &Output) -> String {
    format!("{} {} ({})", output.say(("Saved", "已保存")), backup.path, size(backup.bytes))
}

pub fn backups(Backups { backups, set_aside }: &Backups, output: &Output) -> String {
    let backup = |backup: &Backup| {
        let unusable = ("cannot be restored", "无法恢复");
        let reason = if backup.problem.is_some() { unusable } else { words::reason(backup.reason) };
        [time(backup.at), size(backup.bytes), output.say(reason).to_owned(), backup.path.clone()]
    };
    let damaged = |folder: &SetAside| {
        let what = output.say(("damaged database", "损坏的数据库"));
        [time(folder.at), size(folder.bytes), what.to_owned(), folder.path.clone()]
    };
    let rows: Vec<_> = backups.iter().map(backup).chain(set_aside.iter().map(damaged)).collect();
    match rows.is_empty() {
        true => output
            .say(("No backups. To take one: reins storage backup", "没有备份。如需备份：reins storage backup"))
            .to_owned(),
        false => table(&rows),
    }
}

pub fn restored(Restored { from, replaced }: &Restored, output: &Output) -> String {
    let (done, kept) = (("Restored", "已恢复"), ("What it replaced is in", "被替换的数据位于"));
    // After damage, and from a bare database, they stay.
    let settings = match replaced.ends_with(".zip") && from.path.ends_with(".zip") {
        true => output.say((", with its settings, hooks and skins", "，包括其中的设置、钩子和皮肤")),
        false => "",
    };
    format!("{} {} ({}){settings}\n{} {replaced}", output.say(done), from.path, time(from.at), output.say(kept))
}

pub fn erased(Erased { sessions, still_in }: &Erased, output: &Output) -> String {
    let mut text = match sessions {
        0 => output.say(("The bin is empty.", "回收站是空的。")).to_owned(),
        count => format!("{}{count}", output.say(("Sessions erased: ", "已清除的会话："))),
    };
    if !still_in.is_empty() {
        text += output.say((
            "\nThese still hold a copy. To remove one: reins storage remove-backup PATH",
            "\n以下位置仍有副本。如需移除：reins storage remove-backup 路径",
        ));
        text.extend(still_in.iter().map(|path| format!("\n  {path}")));
    }
    text
}

pub fn progress(progress: Option<StorageProgress>, output: &Output) -> String {
    let Some(StorageProgress { step, done, total }) = progress else { return String::new() };
    let share = (100 * done).checked_div(total).map(|percent| format!(" {percent}%"));
    format!("{}…{}", output.say(words::step(step)), share.unwrap_or_default())
}

pub fn time(at: Timestamp) -> String {
    let moment = jiff::Timestamp::from_millisecond(at).unwrap_or_default();
    moment.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

fn size(bytes: u64) -> String {
    match bytes {
        0 => "0".to_owned(),
        1..1000 => format!("{bytes} B"),
        1000..999_500 => format!("{:.0} kB", bytes as f64 / 1e3),
        999_500..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.2} GB", bytes as f64 / 1e9),
    }
}
