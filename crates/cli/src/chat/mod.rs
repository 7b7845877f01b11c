//! `reins chat`: a conversation in the terminal, with any harness.

mod commands;
mod editor;
mod follow;
mod fork;
mod gates;
mod git;
mod input;
mod markdown;
mod plugins;
mod references;
mod requests;
mod screen;
mod sessions;
mod settings;
mod switch;
mod teams;
mod undo;
mod view;
mod worktree;

use std::process::ExitCode;

use reins_kernel::Kernel;
use reins_protocol::*;

use self::editor::Completions;
use self::follow::Open;
use self::input::{Input, Typed};
use self::view::View;
use crate::args::{Approve, ChatArgs, SessionFlags};
use crate::output::Output;
use crate::page::Tint;
use crate::run::{self, CANCELLED, Interrupts, setup};

const HISTORY: u32 = 200;

struct Chat {
    kernel: Kernel,
    output: Output,
    approve: Option<Approve>,
    /// Where the harness runs. Until a session has begun, that is the project.
    cwd: String,
    project: String,
    /// Each new session gets a worktree.
    isolated: bool,
    config: SessionConfig,
    /// None until the first prompt, so that a chat that is only looked at leaves no session behind.
    open: Option<Open>,
    /// They go with the next prompt.
    images: Vec<Image>,
    references: Vec<Reference>,
    with: Vec<HarnessId>,
    input: Input,
    completions: Completions,
    view: View,
    interrupts: Interrupts,
    leaving: bool,
    /// What a script is told. A person at a terminal has seen each failure, and gets 0.
    status: u8,
}

pub async fn chat(kernel: &Kernel, args: ChatArgs, output: &Output) -> Result<ExitCode> {
    let mut chat = Chat::begin(kernel, args, output).await?;
    while !chat.leaving {
        if let Err(error) = chat.exchange().await {
            chat.view.screen.end_line();
            output.error(&error);
            chat.status = chat.status.max(1);
        }
        // A script's later lines may depend on the one that failed.
        chat.leaving |= chat.status != 0 && !chat.input.has_user();
    }
    chat.end().await?;
    Ok(ExitCode::from(if chat.input.has_user() { 0 } else { chat.status }))
}

impl Chat {
    async fn begin(kernel: &Kernel, ChatArgs { flags, demo }: ChatArgs, output: &Output) -> Result<Self> {
        let mut images = Vec::new();
        for path in &flags.images {
            images.push(kernel.image_add_file(path).await?);
        }
        let references = setup::references(kernel, &flags.references).await?;
        let completions = Completions::new(output);
        let (input, interrupts) = (Input::new(&completions)?, run::interrupts().map_err(ReinsError::internal)?);
        let session = match &flags.session {
            _ if demo => Some(kernel.demo_start(if output.is_chinese() { Language::Zh } else { Language::En }).await?),
            Some(id) => Some(continued(kernel, id.as_str().into(), &flags).await?),
            None => None,
        };
        let (cwd, config) = match &session {
            Some(session) => (session.cwd.clone(), session.config.clone()),
            None => {
                (kernel.folder(flags.cwd.as_deref().unwrap_or(".")).await?, setup::new_config(kernel, &flags).await?)
            }
        };
        let mut chat = Self {
            kernel: kernel.clone(),
            output: *output,
            approve: flags.approve,
            project: cwd.clone(),
            isolated: flags.worktree,
            cwd,
            config,
            open: None,
            images,
            references,
            with: setup::named(&flags),
            input,
            completions,
            view: View::new(output),
            interrupts,
            leaving: false,
            status: 0,
        };
        match session {
            Some(session) if demo => {
                chat.greet().await?;
                chat.watch(session.id, 0).await?.awaited = Some(1);
            }
            Some(session) => chat.resume(session.id).await?,
            None => chat.start_afresh(chat.config.clone()).await?,
        }
        Ok(chat)
    }

    /// Reads one prompt or command, and sees it through.
    async fn exchange(&mut self) -> Result<()> {
        self.follow().await?;
        if self.status != 0 && !self.input.has_user() {
            return Ok(());
        }
        let typed = self.read(None).await;
        self.leaving = typed.is_err();
        let line = match typed? {
            Typed::Line(line) => line,
            Typed::Interrupt if self.input.has_user() => {
                self.view.screen.note(self.output.say(("Press Ctrl-D to leave.", "按 Ctrl-D 退出。")));
                return Ok(());
            }
            Typed::Interrupt => {
                self.status = CANCELLED;
                return Ok(());
            }
            Typed::End => {
                self.leaving = true;
                return Ok(());
            }
        };
        // A turn may have begun elsewhere while this was typed.
        if self.follow().await? == follow::Ended::Stopped || line.trim().is_empty() {
            return Ok(());
        }
        match commands::parse(&line) {
            Some((name, words)) => commands::run(self, name, words).await,
            None => self.send(line.trim()).await,
        }
    }

    async fn send(&mut self, text: &str) -> Result<()> {
        let mut prompt = Prompt { images: self.images.clone(), ..text.into() };
        self.references.iter().for_each(|reference| prompt.refer_to(reference));
        self.with.iter().for_each(|harness| prompt.name_harness(harness));
        self.kernel.check_prompt(&self.config, &prompt).await?;
        let id = self.begin_session().await?;
        let sending = self.kernel.session_send(id.clone(), prompt);
        let turn = run::stopping_on(&mut self.interrupts, &self.kernel, &id, sending).await?;
        self.images.clear();
        self.references.clear();
        self.with.clear();
        self.view.typed_turn = self.input.has_user().then_some(turn);
        if let Some(open) = &mut self.open {
            open.awaited = Some(turn);
        }
        Ok(())
    }

    /// The session, which is made now if there is none.
    async fn begin_session(&mut self) -> Result<SessionId> {
        self.ask_for_trust().await?;
        Ok(match self.session() {
            Some(id) => id,
            None if self.isolated => {
                let (config, interrupts) = (self.config.clone(), &mut self.interrupts);
                let session =
                    crate::worktree::start(&self.kernel, &self.project, config, interrupts, &self.output).await?;
                self.cwd = session.cwd;
                self.watch(session.id.clone(), 0).await?;
                // What is committed may name commands that the project's folder no longer does.
                self.ask_for_trust().await?;
                session.id
            }
            None => {
                let id = self.kernel.session_create(self.cwd.clone(), self.config.clone()).await?.id;
                self.watch(id.clone(), 0).await?;
                id
            }
        })
    }

    /// Says where the chat is, and fetches what the editor offers there.
    async fn greet(&mut self) -> Result<()> {
        if !self.input.has_user() {
            return Ok(());
        }
        let name = self.kernel.harness_info(&self.config.harness).await?.name;
        let screen = &mut self.view.screen;
        screen
            .line([(Tint::Bold, name), (Tint::Faint, format!(" · {}", settings::summary(&self.config, &self.output)))]);
        screen.note(&self.cwd);
        screen.note(self.output.say((
            "/help lists the commands · Ctrl-C stops a turn · Ctrl-D leaves",
            "/help 查看命令 · Ctrl-C 停止本轮 · Ctrl-D 退出",
        )));
        let history = self.kernel.prompt_history(Some(self.cwd.clone()), self.session(), HISTORY).await?;
        self.input.recall(history.into_iter().rev().map(|prompt| prompt.text));
        let of_plugins = plugins::commands(&self.kernel).await;
        self.completions.offer(&of_plugins);
        // The first answer takes seconds, which the user spends typing.
        let (options, completions) = (self.options(), self.completions.clone());
        tokio::spawn(async move {
            options.await.map(|options| completions.offer(&[of_plugins, options.commands].concat()))
        });
        Ok(())
    }

    async fn end(&mut self) -> Result<()> {
        let Some(id) = self.session() else { return Ok(()) };
        // Leaving ends the harness, and with it a turn that the app has begun.
        if self.kernel.runs_here(&id).await {
            self.follow().await?;
        }
        self.view.screen.note(&format!("{} reins chat --session {id}", self.output.say(("Continue with", "继续："))));
        Ok(())
    }

    fn session(&self) -> Option<SessionId> {
        self.open.as_ref().map(|open| open.id.clone())
    }

    fn options(&self) -> impl Future<Output = Result<HarnessOptions>> + use<> {
        let (kernel, harness, cwd) = (self.kernel.clone(), self.config.harness.clone(), self.cwd.clone());
        async move { kernel.harness_options(harness, Some(cwd)).await }
    }
}

async fn continued(kernel: &Kernel, id: SessionId, flags: &SessionFlags) -> Result<Session> {
    let session = kernel.session_page(id, None, 0).await?.session;
    let config = setup::continued_config(kernel, &session, flags).await?;
    setup::reconfigure(kernel, &session, config.clone()).await?;
    Ok(Session { config, ..session })
}
