//! Installs, in words.

use reins_protocol::{
    InstallChangeKind, InstallFinding, InstallFindingKind, InstallOutcome, InstallPlace, InstallState,
};

use crate::output::{Output, table};

pub fn outcome(outcome: &InstallOutcome, dry_run: bool, is_stopped: bool, output: &Output) -> String {
    let mut text = String::new();
    for change in &outcome.changes {
        let verb = output.say(match (change.kind, dry_run) {
            (InstallChangeKind::Create, true) => ("Would create", "将创建"),
            (InstallChangeKind::Edit, true) => ("Would edit", "将修改"),
            (InstallChangeKind::Remove, true) => ("Would remove", "将删除"),
            (InstallChangeKind::Create, false) => ("Created", "已创建"),
            (InstallChangeKind::Edit, false) => ("Edited", "已修改"),
            (InstallChangeKind::Remove, false) => ("Removed", "已删除"),
        });
        let harnesses: Vec<_> = change.harnesses.iter().map(|id| id.as_str()).collect();
        text += &format!("{verb} {} ({})\n", change.path, harnesses.join(", "));
        if dry_run {
            text.extend(change.diff.lines().flat_map(|line| ["    ", line, "\n"]));
        }
    }
    let label = output.say(if is_stopped { ("In the way: ", "受阻：") } else { ("Forced: ", "已强制：") });
    text.extend(outcome.obstacles.iter().map(|obstacle| format!("{label}{}\n", finding(obstacle, output))));
    text.extend(
        outcome.notes.iter().map(|note| format!("{}{}\n", output.say(("Note: ", "注意：")), finding(note, output))),
    );
    let last = match &outcome.backups {
        Some(folder) if !outcome.changes.is_empty() => format!("{}{folder}", output.say(("Backups: ", "备份："))),
        _ if is_stopped && outcome.obstacles.iter().all(|obstacle| obstacle.forcible) => output
            .say((
                "This would be refused. --force takes over after a backup.",
                "此操作会被拒绝。--force 会先备份再接管。",
            ))
            .to_owned(),
        _ if is_stopped => output.say(("This would be refused.", "此操作会被拒绝。")).to_owned(),
        _ if outcome.changes.is_empty() => output.say(("No file needs to change.", "没有文件需要更改。")).to_owned(),
        _ => String::new(),
    };
    text + &last
}

pub fn status(places: &[&InstallPlace], output: &Output) -> String {
    if places.is_empty() {
        return output.say(("No harness that takes this was found.", "没有找到适用的智能体。")).to_owned();
    }
    let row = |place: &&InstallPlace| {
        let state = output.say(match place.state {
            InstallState::NotInstalled => ("not installed", "未安装"),
            InstallState::Installed => ("installed", "已安装"),
            InstallState::Outdated => ("out of date", "需要更新"),
            InstallState::Blocked => ("blocked", "受阻"),
            InstallState::NeedsProject => ("needs a project", "需要项目"),
        });
        [login(place), state.to_owned(), place.path.clone().unwrap_or_default()]
    };
    let mut text = table(&places.iter().map(row).collect::<Vec<_>>());
    for place in places {
        text.extend(place.findings.iter().map(|one| format!("{}: {}\n", login(place), finding(one, output))));
    }
    text
}

pub fn capabilities(places: &[InstallPlace], output: &Output) -> String {
    let say = |words| output.say(words).to_owned();
    let head = [
        ("HARNESS", "智能体"),
        ("FOR", "范围"),
        ("OURS", "写入"),
        ("LIMIT", "上限"),
        ("HOOKS", "钩子"),
        ("FILE", "文件"),
    ];
    let row = |place: &InstallPlace| {
        [
            login(place),
            say(if place.per_project { ("a project", "单个项目") } else { ("the user", "全局") }),
            say(if place.whole_file { ("the file", "整个文件") } else { ("a block", "一个区块") }),
            place.limit.clone().unwrap_or_else(|| "-".to_owned()),
            say(if place.hooks { ("yes", "支持") } else { ("-", "-") }),
            place.path.clone().or_else(|| Some(place.findings.first()?.path.clone())).unwrap_or_default(),
        ]
    };
    table(&[head.map(say)].into_iter().chain(places.iter().map(row)).collect::<Vec<_>>())
}

pub fn health(rules: &[InstallPlace], hooks: &[InstallPlace], output: &Output) -> String {
    let parts = [
        (rules, ("Rules (see `reins rules install --dry-run`):", "规则（见 `reins rules install --dry-run`）：")),
        (
            hooks,
            (
                "Hooks (see `reins memory hooks install --dry-run`):",
                "钩子（见 `reins memory hooks install --dry-run`）：",
            ),
        ),
    ];
    let mut text = String::new();
    for (places, heading) in parts.into_iter().filter(|(places, _)| !places.is_empty()) {
        text += &format!("{}\n{}", output.say(heading), status(&places.iter().collect::<Vec<_>>(), output));
    }
    if text.is_empty() { output.say(("Nothing needs attention.", "一切正常。")).to_owned() } else { text }
}

fn login(place: &InstallPlace) -> String {
    match &place.account {
        Some(account) => format!("{} ({account})", place.harness),
        None => place.harness.to_string(),
    }
}

fn finding(InstallFinding { kind, path, detail, .. }: &InstallFinding, output: &Output) -> String {
    let chinese = match kind {
        InstallFindingKind::Edited => "中属于 Reins 的部分被修改过",
        InstallFindingKind::Foreign => "占用了 Reins 文件的位置，但不是 Reins 写的",
        InstallFindingKind::Link => "通过链接指向了允许的文件夹之外",
        InstallFindingKind::HardLink => "有硬链接，另一个名字下会保留旧内容",
        InstallFindingKind::ReadOnly => "是只读的",
        InstallFindingKind::TooLarge => "加上规则后超过了智能体读取的上限",
        InstallFindingKind::Unreadable => "无法读取",
        InstallFindingKind::Unparsable => "无法解析，保持原样",
        InstallFindingKind::NotUtf8 => "不是 UTF-8，智能体可能读不懂",
        InstallFindingKind::NotStarted => "要等智能体运行一次后才会出现",
        InstallFindingKind::Shared => "保留 Reins 的部分，因为其他智能体也在使用",
        InstallFindingKind::Unapproved => "尚未批准该钩子，智能体会向你确认",
        InstallFindingKind::Displaced => "中有你写的内容，因此没有换回原来的文件",
    };
    let detail = detail.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
    format!("{path} {}{detail}", output.say((kind.describe(), chinese)))
}
