//! `/with`, `/delegate` and `/team`.

use clap::Parser;
use reins_protocol::*;

use super::Chat;
use crate::delegate::{self, DelegateFlags};
use crate::output::usage_error;
use crate::team::actions::{self, harness_named};
use crate::team::args::{Steer, TeamCommand};
use crate::team::{self, show};

const DELEGATE: &str =
    "It is written `/delegate HARNESS [--reviewer HARNESS] [--rounds N] [--check 'COMMAND'] PROMPT`.";
const TEAM: &str = "It takes the commands of `reins team --help`, without their ID.";

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct DelegateWords {
    #[command(flatten)]
    flags: DelegateFlags,
}

#[derive(Parser)]
#[command(name = "/team", no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
struct TeamWords {
    #[command(subcommand)]
    command: TeamCommand,
}

pub async fn with(chat: &mut Chat, names: &str) -> Result<()> {
    let names = names.split([',', ' ']).filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("none"));
    let with: Vec<_> = names.map(harness_named).collect();
    let mut prompt = Prompt::default();
    with.iter().for_each(|harness| prompt.name_harness(harness));
    let note = match with.is_empty() {
        true => chat.output.say(("The next prompt names no harness", "下一条提示词不指定任何智能体")).to_owned(),
        false => {
            // Once named, a harness that is not there would block every prompt.
            chat.kernel.check_prompt(&chat.config, &prompt).await?;
            format!("{} {}", chat.output.say(("The next prompt names", "下一条提示词将指定")), prompt.text.trim())
        }
    };
    chat.with = with;
    chat.view.screen.note(&note);
    Ok(())
}

pub async fn delegate(chat: &mut Chat, words: &str) -> Result<()> {
    let wrong =
        || ReinsError::new(ErrorCode::Usage, "A harness, a prompt or a closing quote is missing").hint(DELEGATE);
    let (harness, flags, prompt) = split(words).ok_or_else(wrong)?;
    let DelegateWords { flags } =
        DelegateWords::try_parse_from(flags).map_err(|error| usage_error(&error).hint(DELEGATE))?;
    let (config, task) = flags.parts(harness_named(&harness), chat.config.access, prompt.to_owned());
    let id = chat.begin_session().await?;
    let receipt = chat.kernel.team_act(id.clone(), TeamAction::Delegate { config, task }).await?;
    let task = receipt.task.ok_or_else(|| ReinsError::internal("the delegation made no task"))?;
    chat.open.iter_mut().for_each(|open| open.task = Some(task));
    chat.follow().await?;
    chat.status = chat.status.max(delegate::report(&chat.kernel, &id, task, &chat.output).await?);
    Ok(())
}

pub async fn team(chat: &mut Chat, words: &str) -> Result<()> {
    let unclosed = || ReinsError::new(ErrorCode::Usage, "A quote is not closed").hint(TEAM);
    let mut words = shlex::split(if words.is_empty() { "show" } else { words }).ok_or_else(unclosed)?;
    if words.first().is_some_and(|name| !matches!(name.as_str(), "list" | "roles" | "new")) {
        // It stands for this chat's session, which may be still to begin.
        words.insert(1, ".".to_owned());
    }
    let TeamWords { command } = TeamWords::try_parse_from(words).map_err(|error| usage_error(&error).hint(TEAM))?;
    let (kernel, output) = (chat.kernel.clone(), chat.output);
    let mut step = None;
    match command {
        TeamCommand::List => return show::list(&kernel, &output).await,
        TeamCommand::Roles => return show::roles(&kernel, &output).await,
        TeamCommand::Show { step: asked, .. } => step = asked,
        TeamCommand::Watch { .. } => {
            let active = kernel.session_page(chat.begun()?, None, 0).await?.session.team_is_active();
            chat.open.iter_mut().for_each(|open| open.team_works = active);
        }
        TeamCommand::New(new) => {
            if new.session.is_some() || new.harness.is_some() || new.cwd.is_some() || new.access.is_some() {
                return Err(ReinsError::new(ErrorCode::Usage, "This session is the lead, so only --member is taken"));
            }
            team::add_members(&kernel, &lead(chat).await?, &new.members).await?;
        }
        TeamCommand::Steer(Steer::Task { prompt: text, .. } | Steer::Message { text, .. }) if text == "-" => {
            return Err(ReinsError::new(ErrorCode::Usage, "In a chat, the text cannot come from stdin"));
        }
        TeamCommand::Steer(steer) => {
            let lead = lead(chat).await?;
            kernel.team_act(lead.id.clone(), actions::action(&kernel, &lead, steer).await?).await?;
        }
    }
    let id =
        chat.begun().map_err(|error| error.hint("Send a prompt, or make a team with `/team new --member ROLE`."))?;
    let head = kernel.session_page(id.clone(), None, 0).await?.seq;
    chat.open.iter_mut().for_each(|open| open.due = head);
    chat.follow().await?;
    show::team(&id, &kernel.team_get(id.clone(), step).await?, &output);
    Ok(())
}

async fn lead(chat: &mut Chat) -> Result<Session> {
    let id = chat.begin_session().await?;
    Ok(chat.kernel.session_page(id, None, 0).await?.session)
}

/// The harness, the flags with their values, and the prompt, which is taken as it was typed.
fn split(words: &str) -> Option<(String, Vec<String>, &str)> {
    let (harness, mut rest) = first_word(words).filter(|(harness, _)| !harness.starts_with('-'))?;
    let mut flags = Vec::new();
    while rest.starts_with("--") {
        let (flag, after) = first_word(rest)?;
        rest = after;
        let has_value = flag.contains('=');
        flags.push(flag);
        if !has_value {
            let (value, after) = first_word(rest)?;
            flags.push(value);
            rest = after;
        }
    }
    (!rest.is_empty()).then_some((harness, flags, rest))
}

/// As a shell would read it, and what follows it.
fn first_word(text: &str) -> Option<(String, &str)> {
    // A shell would take `#codex` for a comment.
    let text = text.trim_start_matches('#');
    let mut ends = text.match_indices(char::is_whitespace).map(|(at, _)| at).chain([text.len()]);
    ends.find_map(|end| Some((shlex::split(&text[..end])?.pop()?, text[end..].trim_start())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prompt_is_what_follows_the_flags() {
        let (harness, flags, prompt) = split("#pi --check 'npm  test' --rounds=1 it's --broken\n看看").unwrap();
        assert_eq!((harness.as_str(), prompt), ("pi", "it's --broken\n看看"));
        assert_eq!(flags, ["--check", "npm  test", "--rounds=1"]);
        for wrong in ["", "pi", "--rounds 1 pi fix", "pi --check 'npm test", "pi --rounds 1"] {
            assert_eq!(split(wrong), None, "{wrong}");
        }
    }
}
