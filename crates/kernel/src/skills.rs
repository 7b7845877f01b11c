//! Commands about skills: the catalog's harnesses and their accounts, joined with their folders.

use std::path::{Path, PathBuf};

use reins_library::skills::{self, Reader, Skills, Source};
use reins_protocol::{HarnessId, OfferedSkill, ReinsError, Result, SkillChange, SkillDetail, SkillList, SkillOutcome};
use reins_workspace::project_file::folders_around;

use crate::harnesses::environment_of;
use crate::scratch::Scratch;
use crate::{Kernel, blocking};

impl Kernel {
    pub async fn skill_list(&self, cwd: Option<String>) -> Result<SkillList> {
        self.with_skill_folders(cwd, |skills| Ok(skills.list())).await
    }

    pub async fn skill_show(&self, cwd: Option<String>, skill: String) -> Result<SkillDetail> {
        self.with_skill_folders(cwd, move |skills| skills.show(&skill)).await
    }

    pub async fn skill_change(&self, cwd: Option<String>, change: SkillChange) -> Result<SkillOutcome> {
        let named: &[HarnessId] = match &change {
            SkillChange::Add { harnesses, .. }
            | SkillChange::Disable { harnesses, .. }
            | SkillChange::Enable { harnesses, .. }
            | SkillChange::Remove { harnesses, .. } => harnesses,
            SkillChange::Purge { .. } => &[],
        };
        for id in named {
            self.harness(id).await?;
        }
        let (kernel, env) = (self.clone(), self.environment().await);
        let apply = move |skills: &Skills| match change {
            SkillChange::Add { source, harnesses, replace } => {
                let (source, scratch) = (kernel.skill_source(&source)?, Scratch::new(&kernel.shared.options.home)?);
                skills.add(&source.read(&env, &scratch.folder)?, &harnesses, replace)
            }
            SkillChange::Disable { skill, harnesses } => skills.disable(&skill, &harnesses),
            SkillChange::Enable { skill, harnesses, replace } => skills.enable(&skill, &harnesses, replace),
            SkillChange::Remove { skill, harnesses } => skills.remove(&skill, &harnesses),
            SkillChange::Purge { skill } => skills.purge(&skill),
        };
        let outcome = self.with_skill_folders(cwd, apply).await?;
        if outcome.changed {
            self.announce_reload().await;
        }
        Ok(outcome)
    }

    /// What the built-in harness may load in this folder now.
    pub(crate) async fn skills_offered(&self, cwd: &Path) -> Vec<OfferedSkill> {
        let (home, user) = (&self.shared.options.home, self.user_environment().await.home());
        let reader = Reader::built_in("reins".into(), String::new(), home, user.as_deref(), Some(cwd));
        // A worktree lacks the skills that its project has not committed.
        let project = self.worktree_around(cwd).await.ok().flatten().map(|worktree| PathBuf::from(worktree.project));
        let folders: Vec<_> = [cwd.to_owned()].into_iter().chain(project).collect();
        let offered = move || skills::offered(reader.also_in(folders.iter().flat_map(|folder| folders_around(folder))));
        blocking(move || Ok(offered())).await.unwrap_or_default()
    }

    fn skill_source(&self, text: &str) -> Result<Source> {
        if text.trim().is_empty() {
            return Err(ReinsError::invalid("There is nothing to add").hint("Give a path or a git URL."));
        }
        Source::url(text).unwrap_or_else(|| Ok(Source::path(self.expand_home(text))))
    }

    async fn with_skill_folders<T: Send + 'static>(
        &self,
        cwd: Option<String>,
        work: impl FnOnce(&Skills) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let project = match cwd {
            Some(cwd) => Some(PathBuf::from(self.folder(&cwd).await?)),
            None => None,
        };
        let (settings, user) = (self.settings().await, self.user_environment().await.clone());
        let mut rows = Vec::new();
        for row in self.catalog(&settings) {
            rows.push((self.native_files(&row).await, environment_of(&row.id, &settings, &user), row));
        }
        let home = self.shared.options.home.clone();
        blocking(move || {
            let (mut readers, project) = (Vec::new(), project.as_deref());
            for (logins, env, row) in rows {
                if row.is_own() {
                    readers.push(Reader::built_in(row.id, row.name, &home, user.home().as_deref(), project));
                    continue;
                }
                let installed = row.find(&env).is_some();
                for (_, files) in logins {
                    readers.push(Reader::native(row.id.clone(), row.name.clone(), installed, &files, project));
                }
            }
            work(&Skills::new(&home, project, readers))
        })
        .await
    }
}
