//! `reins skill`.

use clap::{Args, Subcommand};
use reins_kernel::Kernel;
use reins_protocol::{
    HarnessId, Result, Skill, SkillChange, SkillDetail, SkillHarness, SkillList, SkillScope, SkillState,
};

use crate::language::Words;
use crate::output::{Output, table};

#[derive(Subcommand)]
pub enum SkillCommand {
    /// List every harness's skills, global and for the project
    List {
        /// Only those that this harness gets; may be repeated
        #[arg(long, value_name = "ID")]
        harness: Vec<String>,
        /// The project
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
    },
    /// Print a skill, and where its copies are
    Show {
        /// Its name or id
        name: String,
        /// The project
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
    },
    /// Install a SKILL.md, or the skills in a folder, a zip or a git repository
    Add {
        #[arg(value_name = "PATH|URL")]
        source: String,
        #[command(flatten)]
        reach: Reach,
        /// Move another skill of the same name to the holding folder
        #[arg(long, visible_alias = "force")]
        replace: bool,
    },
    /// Move a skill to the holding folder
    Disable(Named),
    /// Bring back a skill that was disabled, removed or replaced
    #[command(visible_alias = "restore")]
    Enable {
        #[command(flatten)]
        named: Named,
        /// Move whatever has taken its place to the holding folder
        #[arg(long, visible_alias = "force")]
        replace: bool,
    },
    /// Take a skill away; `enable` undoes this
    Remove(Named),
    /// Delete a removed or replaced skill for good
    Purge {
        /// Its name or id
        name: String,
        /// One of this project, and not a global one
        #[arg(long, value_name = "DIR")]
        cwd: Option<String>,
    },
}

#[derive(Args)]
pub struct Named {
    /// Its name or id
    name: String,
    #[command(flatten)]
    reach: Reach,
}

#[derive(Args)]
pub struct Reach {
    /// For this harness; may be repeated [default: all]
    #[arg(long, value_name = "ID")]
    harness: Vec<String>,
    /// In this project, and not globally
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
}

impl SkillCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        (!matches!(self, Self::List { .. } | Self::Show { .. })).then_some("change skills")
    }
}

const NONE_YET: Words =
    ("There are no skills yet. Add one with `reins skill add PATH`.", "还没有技能。可用 `reins skill add PATH` 添加。");

pub async fn execute(kernel: &Kernel, command: SkillCommand, output: &Output) -> Result<()> {
    let (cwd, change, done) = match command {
        SkillCommand::List { harness, cwd } => return list(kernel, ids(harness), cwd, output).await,
        SkillCommand::Show { name, cwd } => {
            let detail = kernel.skill_show(Some(cwd), name).await?;
            output.result(&detail, || describe(&detail, output));
            return Ok(());
        }
        SkillCommand::Add { source, reach, replace } => {
            let change = SkillChange::Add { source, harnesses: ids(reach.harness), replace };
            (reach.cwd, change, ("Installed", "已安装"))
        }
        SkillCommand::Disable(Named { name, reach }) => {
            (reach.cwd, SkillChange::Disable { skill: name, harnesses: ids(reach.harness) }, ("Disabled", "已停用"))
        }
        SkillCommand::Enable { named: Named { name, reach }, replace } => {
            let change = SkillChange::Enable { skill: name, harnesses: ids(reach.harness), replace };
            (reach.cwd, change, ("Enabled", "已启用"))
        }
        SkillCommand::Remove(Named { name, reach }) => {
            (reach.cwd, SkillChange::Remove { skill: name, harnesses: ids(reach.harness) }, ("Removed", "已移除"))
        }
        SkillCommand::Purge { name, cwd } => (cwd, SkillChange::Purge { skill: name }, ("Deleted", "已删除")),
    };
    let can_be_undone = matches!(change, SkillChange::Remove { .. });
    let outcome = kernel.skill_change(cwd, change).await?;
    let harnesses = kernel.skill_list(None).await?.harnesses;
    output.result(&outcome, || {
        let verb = output.say(if outcome.changed { done } else { ("Unchanged", "未改动") });
        let row = |skill: &Skill| [verb.to_owned(), skill.name.clone(), getters(skill, &harnesses)];
        let mut text = table(&outcome.skills.iter().map(row).collect::<Vec<_>>());
        text.extend(outcome.skills.iter().map(|skill| remarks(skill, output)));
        text.extend(outcome.notes.iter().map(|note| format!("{note}.\n")));
        if can_be_undone {
            text += output.say(("`reins skill enable` brings it back.", "可用 `reins skill enable` 恢复。"));
        }
        text
    });
    Ok(())
}

async fn list(kernel: &Kernel, only: Vec<HarnessId>, cwd: String, output: &Output) -> Result<()> {
    for id in &only {
        kernel.harness_info(id).await?;
    }
    let SkillList { mut skills, harnesses, warnings } = kernel.skill_list(Some(cwd)).await?;
    skills.retain(|skill| only.is_empty() || skill.harnesses.iter().any(|id| only.contains(id)));
    warnings.iter().for_each(|warning| output.progress(&format!("{warning}\n")));
    output.result(&skills, || {
        if skills.is_empty() {
            return output.say(NONE_YET).to_owned();
        }
        let row = |skill: &Skill| {
            let mut about: String = skill.description.chars().take(60).collect();
            about.extend((about.len() < skill.description.len()).then_some('…'));
            [skill.name.clone(), standing(skill, output), skill.id.clone(), getters(skill, &harnesses), about]
        };
        let remarks: String = skills.iter().map(|skill| remarks(skill, output)).collect();
        format!("{}\n{remarks}", table(&skills.iter().map(row).collect::<Vec<_>>()))
    });
    Ok(())
}

fn describe(SkillDetail { skill, body, files }: &SkillDetail, output: &Output) -> String {
    let place = |place: &reins_protocol::SkillPlace| {
        let link = place.link.as_ref().map(|target| format!(" -> {target}")).unwrap_or_default();
        [format!("{}{link}", place.path), joined(&place.harnesses)]
    };
    let places = table(&skill.places.iter().map(place).collect::<Vec<_>>());
    let files: String = files.iter().map(|file| format!("  {file}\n")).collect();
    let (Skill { name, description, .. }, standing) = (skill, standing(skill, output));
    format!("{name} ({standing})\n{description}\n\n{places}{files}{}\n{body}", remarks(skill, output))
}

fn standing(skill: &Skill, output: &Output) -> String {
    let scope =
        output.say(if skill.scope == SkillScope::Global { ("global", "全局") } else { ("project", "项目") });
    let state = match skill.state {
        SkillState::Enabled => return scope.to_owned(),
        SkillState::Disabled => ("disabled", "已停用"),
        SkillState::Removed => ("removed", "已移除"),
        SkillState::Replaced => ("replaced", "已替换"),
    };
    format!("{scope}, {}", output.say(state))
}

/// A line for each clash and problem.
fn remarks(skill: &Skill, output: &Output) -> String {
    let mut lines: Vec<_> = skill.problem.iter().cloned().collect();
    for clash in &skill.clashes {
        let ends = [
            (&clash.wins, ("this one wins in", "此技能优先：")),
            (&clash.loses, ("that one wins in", "对方优先：")),
            (&clash.undecided, ("either may be used by", "两者都可能被使用：")),
        ];
        let ends = ends.iter().filter(|(who, _)| !who.is_empty());
        let ends: String = ends.map(|(who, words)| format!("; {} {}", output.say(*words), joined(who))).collect();
        lines.push(format!("{} {}{ends}", output.say(("name clash with", "同名冲突：")), clash.path));
    }
    lines.iter().map(|line| format!("{} ({}): {line}\n", skill.name, skill.id)).collect()
}

/// A shared folder has many readers that are not on this machine.
fn getters(skill: &Skill, harnesses: &[SkillHarness]) -> String {
    let is_present = |id: &&HarnessId| harnesses.iter().any(|harness| harness.id == **id && harness.present);
    let present: Vec<_> = skill.harnesses.iter().filter(is_present).cloned().collect();
    joined(if present.is_empty() { &skill.harnesses } else { &present })
}

fn ids(harnesses: Vec<String>) -> Vec<HarnessId> {
    harnesses.into_iter().map(|id| HarnessId(id.to_lowercase())).collect()
}

fn joined(harnesses: &[HarnessId]) -> String {
    harnesses.iter().map(HarnessId::as_str).collect::<Vec<_>>().join(", ")
}
