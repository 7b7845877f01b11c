//! The hooks of one session: which of them run for what, and what comes of their answers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::BoxFuture;
use reins_library::memory::ProjectKey;
use reins_process::Launch;
use reins_protocol::*;
use reins_session::{HookedTurn, Moment, Ruling, Screen};
use reins_store::Store;
use reins_workspace::project_file;

use super::CHAIN_VARIABLE;
use super::file::{read_folder, read_project};
use super::input::{About, Occasion};
use super::owed::{Owed, passage};
use super::run::{Said, run};

/// Fails unless the commands that a folder's files name are trusted now.
pub type Trust = Box<dyn Fn(String) -> BoxFuture<'static, Result<()>> + Send + Sync>;

/// What running a hook takes.
pub struct Host {
    pub store: Store,
    /// The environment and the supervisor. Its program and folder are not used.
    pub place: Launch,
    pub trust: Trust,
}

pub struct Hooks {
    found: Vec<HookInfo>,
    host: Host,
}

impl Hooks {
    /// Those of the settings and of the project that are in force there. `chain` is the value of [`CHAIN_VARIABLE`]: a
    /// hook does not run for work that it started itself, so hooks that run `reins` come to an end. This blocks.
    pub fn in_force(of_settings: Vec<HookInfo>, project: &str, home: Option<&Path>, chain: &str) -> Vec<HookInfo> {
        let is_here = |folder: &String| {
            let folder = match (folder.strip_prefix('~'), home) {
                (Some(rest), Some(home)) => home.join(rest.trim_start_matches(['/', '\\'])),
                _ => PathBuf::from(folder),
            };
            let Ok((folder, project)) =
                dunce::canonicalize(folder).and_then(|it| Ok((it, dunce::canonicalize(project)?)))
            else {
                return false;
            };
            // A worktree that the user made with git counts as its main checkout.
            let key = ProjectKey::of(&project);
            project.starts_with(&folder)
                || project.strip_prefix(key.checkout()).is_ok_and(|below| key.root().join(below).starts_with(&folder))
        };
        let applies = |info: &HookInfo| {
            let is_within = !info.name.is_empty() && chain.split(',').any(|name| name == link_of(info));
            let is_on = |hook: &Hook| hook.enabled && (hook.projects.is_empty() || hook.projects.iter().any(is_here));
            !is_within && info.hook.as_ref().is_none_or(is_on)
        };
        of_settings.into_iter().chain(read_project(Path::new(project))).filter(applies).collect()
    }

    pub fn new(found: Vec<HookInfo>, host: Host) -> Self {
        Self { found, host }
    }

    /// Only a pass can be refused.
    pub async fn judge_gate(&self, session: &Session, verdict: Verdict, results: &[CheckResult]) -> Ruling {
        let mut ruling = Ruling::default();
        self.hear(&About::of(session, session.turns), &Occasion::gate_result(verdict, results), &mut ruling).await;
        ruling
    }

    /// Runs one hook outside any session, whatever it is limited to. Nothing is saved.
    pub async fn test(&self, info: &HookInfo, cwd: &str, input: Option<String>) -> Result<HookTrial> {
        let input = match input.filter(|text| !text.trim().is_empty()) {
            Some(text) => serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
                ReinsError::invalid(format!("The input is not JSON: {error}")).hint("Correct it, or use the sample.")
            })?,
            None => {
                let harness = info.hook.as_ref().and_then(|hook| hook.harnesses.first());
                let (session, config) = ("sample".into(), SessionConfig::new(harness.map_or("reins", |id| id).into()));
                let about = About { session: &session, parent: None, project: cwd, cwd, config: &config, turn: 1 };
                let sample = info.hook.as_ref().and_then(|hook| Occasion::sample(hook.event));
                sample.map(|sample| sample.input(&about)).unwrap_or_default()
            }
        };
        let (outcome, reason, context) = match self.run_one(info, cwd, cwd, &input.to_string()).await {
            Ok(Said { context, refusal: None }) => (HookOutcome::Passed, None, context),
            Ok(Said { context, refusal }) => (HookOutcome::Refused, refusal, context),
            Err(how) => (HookOutcome::Failed, Some(format!("It {how}")), None),
        };
        Ok(HookTrial { input: format!("{input:#}"), outcome, reason, context })
    }

    /// Runs the hooks in turn, until one refuses.
    async fn hear(&self, about: &About<'_>, occasion: &Occasion, ruling: &mut Ruling) {
        let (input, event) = (occasion.input(about).to_string(), occasion.event.name());
        let mut passages = Vec::new();
        for info in self.matching(about.config, occasion) {
            let (name, who) = match info.name.as_str() {
                "" => ("hooks", "A file of hooks".to_owned()),
                name => (name, format!("The hook `{name}`")),
            };
            let subject = occasion.subject.filter(|_| info.hook.as_ref().is_none_or(|hook| hook.guard));
            let said = self.run_one(info, about.project, about.cwd, &input).await;
            if let Ok(Said { context: Some(context), .. }) = &said {
                ruling.notices.push((Notice::HookContext, format!("{name}: {context}")));
                passages.push(passage(name, event, context));
            }
            let (subject, reason) = match (said.map(|said| said.refusal), subject) {
                (Ok(None), _) => continue,
                (Ok(Some(reason)), Some(subject)) => (subject, reason),
                (Err(how), Some(subject)) => (subject, format!("it {how}")),
                (Ok(Some(reason)), None) => {
                    ruling.notices.push((Notice::HookFailed, format!("{name}: it cannot refuse, but said: {reason}")));
                    continue;
                }
                (Err(how), None) => {
                    ruling.notices.push((Notice::HookFailed, format!("{name}: it {how}")));
                    continue;
                }
            };
            let refusal = format!("{who} refused {subject}: {reason}");
            if occasion.event == HookEvent::Prompt {
                // What was said of a prompt that is not sent may give its words away.
                passages.clear();
                ruling.notices.retain(|(notice, _)| *notice != Notice::HookContext);
            }
            // The answer to an approval tells the model by itself.
            if occasion.event != HookEvent::Approval {
                passages.push(passage(name, event, &refusal));
            }
            ruling.notices.push((Notice::HookRefused, format!("{subject} ({name}): {reason}")));
            ruling.refusal = Some(refusal);
            break;
        }
        if !passages.is_empty() {
            let add = |owed: &mut Owed| passages.into_iter().for_each(|passage| owed.add(passage));
            if let Err(error) = Owed::change(&self.host.store, about.session, add).await {
                ruling.notices.push((Notice::HookFailed, format!("What hooks said could not be kept: {error}")));
            }
        }
    }

    fn matching<'a>(&'a self, config: &SessionConfig, occasion: &Occasion) -> Vec<&'a HookInfo> {
        let is_for = |id: &String| id == config.harness.as_str() || occasion.receiver.iter().any(|to| to.0 == *id);
        let names_tool = |pattern: &String| {
            let pattern = pattern.to_lowercase();
            occasion
                .tool
                .iter()
                .flatten()
                .map(|name| name.to_lowercase())
                .any(|name| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start)))
        };
        let matches = |info: &&HookInfo| match &info.hook {
            Some(Hook { event, harnesses, tools, .. }) => {
                *event == occasion.event
                    && (harnesses.is_empty() || harnesses.iter().any(is_for))
                    && (tools.is_empty() || tools.iter().any(names_tool))
            }
            // It may have been a guard of any kind.
            None => occasion.subject.is_some(),
        };
        self.found.iter().filter(matches).collect()
    }

    async fn run_one(&self, info: &HookInfo, project: &str, cwd: &str, input: &str) -> Result<Said, String> {
        let Some(hook) = info.hook.as_ref().filter(|_| info.mistakes.is_empty()) else {
            let file = if info.in_project { project_file::PATH } else { "settings.toml" };
            let mistake = info.mistakes.first().map(|SettingsProblem { line, message }| {
                format!("{}: {message}", line.map(|line| format!(", line {line}")).unwrap_or_default())
            });
            return Err(format!("cannot be read: {file}{}", mistake.unwrap_or_default()));
        };
        let folder = if info.in_project { self.trusted_folder(info, [cwd, project]).await? } else { cwd.to_owned() };
        let env = self.host.place.env.clone();
        let outer = env.get(CHAIN_VARIABLE).map(|chain| format!("{},", chain.to_string_lossy()));
        let env = env.with(CHAIN_VARIABLE, outer.unwrap_or_default() + &link_of(info));
        run(hook, &Launch { cwd: folder.into(), env, ..self.host.place.clone() }, input).await
    }

    /// Asked before every run, since the harness may just have rewritten the hook's script. Trust covers a script only
    /// where the folder's own file names it, so in a worktree that lacks the hook, it runs in the project.
    async fn trusted_folder(&self, info: &HookInfo, folders: [&str; 2]) -> Result<String, String> {
        let (folders, wanted) = (folders.map(PathBuf::from), info.clone());
        let find = move || {
            let mut around = folders.iter().flat_map(|folder| project_file::folders_around(folder));
            around.find(|folder| read_folder(folder).contains(&wanted)).map(|it| it.to_string_lossy().into_owned())
        };
        if let Ok(Some(folder)) = tokio::task::spawn_blocking(find).await {
            let trusted = (self.host.trust)(folder.clone()).await;
            return trusted.map(|()| folder).map_err(|error| format!("was not run. {error}"));
        }
        Err(format!("was not run, as {} has changed during the turn", project_file::PATH))
    }

    /// Once for a session, even if its first prompt is refused.
    async fn is_start(&self, HookedTurn { session, .. }: &HookedTurn) -> bool {
        let is_first = session.turns == 0 || session.inherited(session.turns);
        let has_hooks = !self.matching(&session.config, &Occasion::session_start()).is_empty();
        let mark = |owed: &mut Owed| !std::mem::replace(&mut owed.started, true);
        is_first && has_hooks && Owed::change(&self.host.store, &session.id, mark).await.unwrap_or(true)
    }
}

impl Screen for Hooks {
    fn heeds(&self, turn: &HookedTurn, moment: &Moment) -> bool {
        let start = is_entry(moment).then(Occasion::session_start);
        let mut occasions = start.into_iter().chain(Occasion::of(moment));
        occasions.any(|occasion| !self.matching(&turn.session.config, &occasion).is_empty())
    }

    fn judge(self: Arc<Self>, turn: HookedTurn, moment: Moment) -> BoxFuture<'static, Ruling> {
        Box::pin(async move {
            let (about, mut ruling) = (About::of(&turn.session, turn.number), Ruling::default());
            if is_entry(&moment) && self.is_start(&turn).await {
                self.hear(&about, &Occasion::session_start(), &mut ruling).await;
            }
            for mut occasion in Occasion::of(&moment) {
                if occasion.event == HookEvent::TurnEnd {
                    let texts = self.host.store.turn_texts(about.session, turn.number, turn.number).await;
                    occasion.fields["text"] = texts.unwrap_or_default().pop().map(|turn| turn.text).into();
                }
                if ruling.refusal.is_none() {
                    self.hear(&about, &occasion, &mut ruling).await;
                }
            }
            ruling
        })
    }

    fn take_preface(self: Arc<Self>, turn: HookedTurn) -> BoxFuture<'static, Option<String>> {
        Box::pin(async move { Owed::change(&self.host.store, &turn.session.id, Owed::take).await.ok().flatten() })
    }
}

/// Its name in the chain, where one of the user's must not stand for one of the project's.
fn link_of(info: &HookInfo) -> String {
    format!("{}{}", if info.in_project { "project/" } else { "" }, info.name)
}

fn is_entry(moment: &Moment) -> bool {
    matches!(moment, Moment::Prompt { steer: false, .. } | Moment::Handoff { .. })
}
