//! How each harness treats what it finds in its skill folders.

use super::Files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SkillHabits {
    /// It also finds skills in subfolders, such as `skills/pack/name`.
    pub nests: bool,
    pub prefers: Preference,
}

/// Which of two skills with one name a harness uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    /// The project's, and then the one in its own folder.
    Nearest,
    Global,
    /// It offers both, or its choice is not known.
    Neither,
}

impl Files {
    pub fn skill_habits(&self) -> SkillHabits {
        let prefers = match self.row.id {
            "claude" => Preference::Global,
            "dsh" | "openclaw" | "pi" => Preference::Nearest,
            _ => Preference::Neither,
        };
        SkillHabits { nests: matches!(self.row.id, "codex" | "hermes" | "opencode" | "pi"), prefers }
    }
}
