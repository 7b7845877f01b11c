//! The command line of `reins memory`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use reins_protocol::{MemoryDraft, MemoryKind, MemoryMode, MemoryState};

#[derive(Args)]
pub struct Place {
    /// The project [default: the current folder]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<String>,
}

#[derive(Args)]
pub struct Target {
    pub id: String,
    #[command(flatten)]
    pub place: Place,
}

// An empty value takes a detail away.
#[derive(Args)]
pub struct Details {
    /// The reason for it, or why to read a link
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
    /// When it applies, or when to read a link
    #[arg(long, value_name = "TEXT")]
    when: Option<String>,
    /// For an episode: what whoever takes over should know
    #[arg(long, value_name = "TEXT")]
    handoff: Option<String>,
    /// The entry that it supersedes
    #[arg(long, value_name = "ID")]
    replaces: Option<String>,
}

impl Details {
    pub fn over(self, old: MemoryDraft, text: Option<String>) -> MemoryDraft {
        MemoryDraft {
            kind: old.kind,
            text: text.unwrap_or(old.text),
            why: self.why.or(old.why),
            when: self.when.or(old.when),
            handoff: self.handoff.or(old.handoff),
            replaces: self.replaces.or(old.replaces),
        }
    }
}

#[derive(Subcommand)]
pub enum MemoryCommand {
    /// Remember something; inside a session, only propose it
    Add {
        /// `profile` and `note` hold in every project
        #[arg(long, value_parser = kind_parser(), ignore_case = true)]
        kind: MemoryKind,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        details: Details,
        text: String,
    },
    /// List the profile, the general notes and the project's entries
    List {
        #[arg(long, value_parser = kind_parser(), ignore_case = true)]
        kind: Option<MemoryKind>,
        #[arg(long, value_parser = state_parser(), ignore_case = true)]
        state: Option<MemoryState>,
        #[command(flatten)]
        place: Place,
    },
    /// Find entries by their words
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Show an entry or, with no id, what a new thread is given
    Show {
        id: Option<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Change an entry's words or details
    Edit {
        #[command(flatten)]
        target: Target,
        text: Option<String>,
        #[command(flatten)]
        details: Details,
    },
    /// Set an entry's state; threads are given only those that are active or blocked
    State {
        #[command(flatten)]
        target: Target,
        #[arg(value_parser = state_parser(), ignore_case = true)]
        state: MemoryState,
    },
    /// Remove an entry, and keep it from being proposed again
    Forget(Target),
    /// List the proposals that wait, of every project
    Inbox(Place),
    /// Accept a proposal, as it is or with other words
    Accept {
        #[command(flatten)]
        target: Target,
        text: Option<String>,
        /// Save it as another kind
        #[arg(long, value_parser = kind_parser(), ignore_case = true)]
        kind: Option<MemoryKind>,
        #[command(flatten)]
        details: Details,
    },
    /// Reject a proposal, for good
    Reject(Target),
    /// Propose an entry for the project's own docs; nothing is written until you accept
    Promote {
        #[command(flatten)]
        target: Target,
        /// A Markdown file, from the project's top [default: docs/decisions.md or the like]
        #[arg(long, value_name = "FILE")]
        to: Option<String>,
    },
    /// Report what is unindexed, stale, duplicated or circular; exits with 1 if anything is
    Check(Place),
    /// Put right what `check` finds, where that needs no judgement, and report the rest
    Maintain(Place),
    /// Distil the turns that have not been read, and what hooks recorded, into proposals
    Compact(crate::distil::Compact),
    /// Have the small model distil every 10 turns too, or stop that
    Model {
        #[arg(value_parser = ["on", "off"])]
        switch: String,
    },
    /// Give Claude Code and Codex this memory outside Reins, and learn from what happens there
    #[command(subcommand)]
    Hooks(crate::install::HooksInstall),
    /// Show or set the mode
    Mode {
        #[arg(value_parser = mode_parser(), ignore_case = true)]
        mode: Option<MemoryMode>,
    },
    /// Stop learning about you; the profile stays, and is still given
    Pause,
    /// Learn about you again
    Resume,
    /// Print the folders that hold the files
    Path(Place),
}

impl MemoryCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::Edit { .. } | Self::State { .. } | Self::Forget(_) | Self::Maintain(_) => Some("change memory"),
            Self::Accept { .. } | Self::Reject(_) => Some("answer proposals"),
            Self::Promote { .. } => Some("promote memory"),
            Self::Mode { mode: Some(_) } | Self::Pause | Self::Resume => Some("change memory's mode"),
            Self::Compact(_) | Self::Model { .. } => Some("have sessions distilled"),
            Self::Hooks(command) => command.needs_the_user(),
            _ => None,
        }
    }
}

fn kind_parser() -> impl TypedValueParser<Value = MemoryKind> {
    PossibleValuesParser::new(MemoryKind::ALL.map(MemoryKind::name))
        .map(|name| MemoryKind::named(&name).unwrap_or_default())
}

fn state_parser() -> impl TypedValueParser<Value = MemoryState> {
    PossibleValuesParser::new(MemoryState::ALL.map(MemoryState::name))
        .map(|name| MemoryState::named(&name).unwrap_or_default())
}

fn mode_parser() -> impl TypedValueParser<Value = MemoryMode> {
    let named = |name: String| MemoryMode::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(MemoryMode::ALL.map(MemoryMode::name)).map(move |name| named(name).unwrap_or_default())
}
