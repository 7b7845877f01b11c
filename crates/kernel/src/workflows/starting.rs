//! Finds a workflow, and checks all that can be checked before its run is made.

use std::path::PathBuf;

use reins_automation::workflow::{self, Action, File, Workflow};
use reins_protocol::*;

use crate::routing::not_here;
use crate::{Kernel, blocking};

impl Kernel {
    pub async fn workflow_list(&self, cwd: Option<String>) -> Result<Vec<WorkflowInfo>> {
        let project = match cwd {
            Some(cwd) => Some(PathBuf::from(self.folder(&cwd).await?)),
            None => None,
        };
        let home = self.shared.options.home.clone();
        let read = move || {
            let files = workflow::list(&home, project.as_deref());
            Ok(files.into_iter().map(|file| (file.parse(), file)).collect::<Vec<_>>())
        };
        let mut listed = Vec::new();
        for (mut workflow, file) in blocking(read).await? {
            self.note_unknown_harnesses(&mut workflow).await;
            listed.push(file.info(&workflow));
        }
        Ok(listed)
    }

    /// Fails with all of its mistakes. It does not ask whether its harnesses are installed.
    pub async fn workflow_check(&self, cwd: &str, wanted: &str) -> Result<WorkflowInfo> {
        let (file, workflow) = self.read_workflow(&self.folder(cwd).await?, wanted).await?;
        Ok(file.info(&workflow))
    }

    /// Fails as `workflow_start` would, and starts nothing.
    pub async fn workflow_admit(&self, request: &WorkflowStart) -> Result<()> {
        self.admit_run(request).await.map(drop)
    }

    /// The run goes on in this process.
    pub async fn workflow_start(&self, request: WorkflowStart) -> Result<SessionId> {
        let (workflow, mut run) = self.admit_run(&request).await?;
        let (id, cwd) = (run.session.clone(), run.cwd.clone());
        // It has no turn, unless the user gives it one.
        let harness = workflow.steps.iter().find_map(|step| workflow::config_of(step, &run)).map(|first| first.harness);
        let config =
            SessionConfig { access: run.access, ..SessionConfig::new(harness.unwrap_or_else(|| "reins".into())) };
        if workflow.needs_baseline() {
            let (snapshots, folder, owner) = (self.snapshots(), PathBuf::from(&cwd), id.clone());
            run.baseline = Some(blocking(move || snapshots.take(&folder, Some(&owner))).await?);
        }
        match self.worktree_around(&cwd).await? {
            Some(worktree) => self.store().create_isolated(id.clone(), cwd, worktree, config).await?,
            None => {
                self.project_add(cwd.clone()).await?;
                self.store().create_session(id.clone(), cwd, config).await?
            }
        };
        let live = self.claim(&id).await?.ok_or_else(not_here)?;
        self.begin_run(live, workflow, run).await?;
        Ok(id)
    }

    async fn read_workflow(&self, cwd: &str, wanted: &str) -> Result<(File, Workflow)> {
        let (home, project, wanted) = (self.shared.options.home.clone(), PathBuf::from(cwd), self.expand_home(wanted));
        let read = move || workflow::find(&home, &project, &wanted).map(|file| (file.parse(), file));
        let (mut workflow, file) = blocking(read).await?;
        self.note_unknown_harnesses(&mut workflow).await;
        match workflow.mistakes.is_empty() {
            true => Ok((file, workflow)),
            false => Err(workflow::refusal(&file, &workflow.mistakes)),
        }
    }

    async fn note_unknown_harnesses(&self, workflow: &mut Workflow) {
        for step in &workflow.steps {
            if let Some(harness) = step.named_harness()
                && self.harness(&harness).await.is_err()
            {
                let message = format!("unknown harness `{}`. See `reins harness list`", title_of(harness.as_str()));
                workflow.mistakes.push(WorkflowMistake { line: step.harness_line, message });
            }
        }
        workflow.mistakes.sort();
    }

    async fn admit_run(&self, request: &WorkflowStart) -> Result<(Workflow, WorkflowRun)> {
        let request = WorkflowStart { cwd: self.folder(&request.cwd).await?, ..request.clone() };
        let (file, workflow) = self.read_workflow(&request.cwd, &request.workflow).await?;
        let run = workflow::new_run(SessionId(uuid::Uuid::new_v4().to_string()), &file, &workflow, &request)?;
        self.require_workflow_trust(&file, &workflow, &request).await?;
        let mut faults = Vec::new();
        for (index, step) in workflow.steps.iter().enumerate() {
            if let Err(error) = self.admit_step(&workflow, index, &run).await {
                let line = if step.shown.harness.is_some() { step.harness_line } else { step.shown.line };
                faults.push((
                    WorkflowMistake { line, message: format!("`{}`: {}", step.shown.id, error.message) },
                    error,
                ));
            }
        }
        let (mistakes, errors): (Vec<_>, Vec<_>) = faults.into_iter().unzip();
        match errors.into_iter().next() {
            Some(first) => Err(ReinsError { message: workflow::refusal(&file, &mistakes).message, ..first }),
            None => Ok((workflow, run)),
        }
    }

    async fn require_workflow_trust(&self, file: &File, workflow: &Workflow, request: &WorkflowStart) -> Result<()> {
        let cwd = &request.cwd;
        let runs_the_gate = workflow.steps.iter().any(|step| matches!(step.action, Action::Gate(None)));
        if file.source == WorkflowSource::Project || runs_the_gate {
            self.require_trust(cwd).await?;
        }
        if file.source == WorkflowSource::Project || !request.unattended {
            return Ok(());
        }
        let Some(written) = file.path.clone() else { return Ok(()) };
        // A link counts both where it stands and where it leads.
        let paths = blocking(move || Ok([dunce::canonicalize(&written).unwrap_or_else(|_| written.clone()), written]));
        let (paths, own) = (paths.await?, self.shared.options.home.join("workflows"));
        // A harness that may only edit, or a pull, could otherwise choose the commands and prompts of the next run.
        let mut projects = self.store().projects().await?;
        projects.push(cwd.clone());
        match paths.iter().find(|path| !path.starts_with(&own) && projects.iter().any(|top| path.starts_with(top))) {
            None => Ok(()),
            Some(path) => Err(ReinsError::new(
                ErrorCode::Untrusted,
                format!("{} is among a project's files, where trust does not cover it", path.display()),
            )
            .hint(
                "To run it unattended, move it to .reins/workflows and trust the project, or to your own workflows.",
            )),
        }
    }

    async fn admit_step(&self, workflow: &Workflow, index: usize, run: &WorkflowRun) -> Result<()> {
        let step = &workflow.steps[index];
        if step.runs_commands() {
            super::working::require_commands(run.access)?;
        }
        if step.shown.worktree.as_ref() == Some(&step.shown.id) {
            self.plan_worktree(&run.cwd).await?;
        }
        let Some(config) = workflow::config_of(step, run) else { return Ok(()) };
        if step.shown.kind == WorkflowStepKind::Prompt {
            return self.admit_session(&run.cwd, &self.with_defaults(config).await).await;
        }
        let check = ReviewCheck::by(Some(config.harness), config.model);
        self.admit_step_reviewer(&check, &workflow::authors_of(workflow, index, run), &run.cwd).await
    }
}
