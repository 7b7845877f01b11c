//! The command table. Each command is declared here once; the Tauri wrappers, the TypeScript bindings and the
//! JSON dispatch all come from these rows. A row's name is that of a method on `Kernel`.

/// Calls `$consumer!` with the table. The types that it names are those of `reins_protocol`.
#[macro_export]
macro_rules! command_table {
    ($consumer:ident) => {
        $consumer! {
            calls {
                /// Every harness in the catalog, and whether it is installed. It looks again, and starts none.
                harness_list() -> Vec<HarnessInfo>;
                /// Asks a harness of the catalog for its version.
                harness_version(id: HarnessId) -> Option<String>;
                /// Starts a harness, to see whether it answers and is signed in. No prompt is sent.
                harness_check(id: HarnessId, account: Option<String>) -> HarnessCheck;
                /// Registers an ACP agent by its program and arguments.
                harness_add(id: HarnessId, command: Vec<String>) -> HarnessInfo;
                /// Forgets an agent that the user added.
                harness_remove(id: HarnessId) -> ();
                /// Models and slash commands. The first call for a harness starts it, which takes seconds.
                harness_options(id: HarnessId, cwd: Option<String>) -> HarnessOptions;
                /// With no folder, the account gets an empty one in Reins's home.
                account_add(id: HarnessId, name: String, folder: Option<String>) -> Account;
                /// Its folder stays, with the login in it.
                account_remove(id: HarnessId, name: String) -> Account;

                /// The built-in harness's providers and roles. It uses neither the network nor the keyring.
                provider_list() -> ProviderList;
                /// It needs no network. The first provider becomes the main one.
                provider_add(draft: ProviderDraft, replace: bool) -> ProviderInfo;
                /// Its key leaves the keyring. If that cannot be done, the reply says why.
                provider_remove(name: String) -> Option<String>;
                /// Asks for its models, which are remembered, and asks one of them for a word.
                provider_test(name: String, model: Option<String>) -> ProviderTest;
                /// Asks for its models, which are remembered.
                provider_discover(name: String) -> ProviderInfo;
                /// With no model, the role goes back to its default.
                provider_role(role: ModelRole, model: Option<String>) -> ();
                /// Why no key can be stored on this machine, if none can.
                keyring_problem() -> Option<String>;

                /// It starts no server, and does not use the keyring.
                mcp_list() -> McpList;
                /// If a secret that is no longer used cannot be taken out of the keyring, the reply says why.
                mcp_change(change: McpChange) -> Option<String>;
                /// Connects as a thread in `cwd` would. With none, in the server's first project or the home folder.
                mcp_test(name: String, cwd: Option<String>) -> Vec<McpToolInfo>;
                /// Shows the servers that were found, and adds all of those that are picked or none.
                mcp_import(request: McpImport) -> McpPreview;

                /// The chat bots, wherever they run. It uses neither the network nor the keyring.
                bot_list() -> Vec<BotInfo>;
                /// Only `pair` gives a code.
                bot_change(name: String, action: BotAction) -> Option<PairingCode>;

                /// It runs no module.
                plugin_list() -> Vec<PluginInfo>;
                /// Gives the plugin as it now is, unless it was removed.
                plugin_change(action: PluginAction) -> Option<PluginInfo>;
                /// Runs a plugin's command or tool for the user, and gives its text.
                plugin_run(call: PluginRun) -> String;

                /// The profile, the general notes and a project's entries, or those that match; and the whole inbox.
                memory_read(cwd: Option<String>, query: Option<String>) -> MemoryView;
                memory_change(cwd: Option<String>, change: MemoryChange) -> MemoryOutcome;

                /// The browser that the tools use, and those that are open. It starts none.
                browser_status() -> BrowserStatus;
                /// That of a session, or all, in whichever process. It returns when their profiles are deleted.
                browser_close(session: Option<SessionId>) -> ();

                /// How the rules or the memory hooks stand in each harness's own files.
                install_status(target: InstallTarget, cwd: Option<String>) -> Vec<InstallPlace>;
                /// Changes all the files or none. A dry run lists what stands in the way, which is otherwise an error.
                install_change(request: InstallRequest) -> InstallOutcome;
                /// Distils the turns that have not been read, of one project or of all.
                memory_compact(cwd: Option<String>) -> Distilled;
                /// How many proposals wait, once what hooks recorded has been distilled. None do while memory is off.
                memory_waiting() -> u32;

                /// The built-in rules, the user's and a project's; with a query, also the documents and lines for it.
                rules_read(cwd: Option<String>, query: Option<RuleQuery>) -> RulesView;
                /// `personal` or a document. With no text, its file goes. `was` is the text that was edited, if any.
                rules_save(name: String, text: Option<String>, was: Option<String>) -> ();
                /// The repository map. With `verify`, it is also compared with the repositories' files.
                repos_read(verify: bool) -> RepoMap;
                repos_change(change: RepoChange) -> RepoMap;

                /// The most recently used comes first.
                project_list() -> Vec<Project>;
                project_add(path: String) -> Project;
                project_trust_status(path: String) -> ProjectTrust;
                project_trust(path: String, fingerprint: String) -> ();
                /// With no path, the user's home folder.
                folder_list(path: Option<String>) -> FolderListing;

                /// Redacts the packet again, and keeps it for later. With an id, it replaces that checkpoint.
                checkpoint_keep(session: SessionId, checkpoint: Checkpoint) -> Checkpoint;
                /// The one that was sent with a turn or, with no turn, those that are kept, newest first.
                checkpoint_list(session: SessionId, sent_in: Option<TurnNumber>) -> Vec<CheckpointState>;
                checkpoint_drop(session: SessionId, id: String) -> ();

                /// Of every project, newest first.
                worktree_list() -> Vec<WorktreeInfo>;
                worktree_state(session: SessionId) -> WorktreeState;
                /// The work that removing the worktree at `path` would lose.
                worktree_losses(path: String, keep_branch: bool) -> WorktreeLosses;
                /// Ends its processes, and removes it if its losses still have the fingerprint `confirmed`.
                worktree_remove(path: String, confirmed: String, keep_branch: bool) -> ();
                /// The session takes up the branch that its worktree was switched to.
                worktree_follow(session: SessionId) -> ();
                worktree_settings(project: String) -> WorktreeSettings;
                worktree_settings_save(project: String, settings: WorktreeSettings) -> ();

                /// The project's files that best match a few typed letters. Ignored files are left out.
                files_find(cwd: String, query: String, limit: u32) -> FileMatches;
                /// What is in a folder of the project. An empty path is the project itself.
                files_list(cwd: String, path: String) -> FolderEntries;
                /// A file for the viewer. One that lies outside the project is read only with `outside`.
                files_read(cwd: String, path: String, outside: bool) -> FileView;

                /// Up to 256 pages or pictures of the files in a review.
                review_pages(cwd: String, pages: Vec<ReviewPageRef>) -> Vec<ReviewPage>;
                /// Puts a hunk, or the whole file, back as it was. Reverting the change that it returns takes that back.
                review_revert(
                    cwd: String, session: Option<SessionId>, file: ReviewFile, hunk: Option<u32>
                ) -> ReviewFile;

                /// Of the session's folder, or else of `cwd`. None outside a repository, or with no git.
                git_status(cwd: String, session: Option<SessionId>) -> Option<GitStatus>;
                /// Runs the user's git and hooks, which may take minutes. A required gate may refuse a merge or push.
                git_run(session: SessionId, action: GitAction) -> GitOutcome;

                /// Starts a program on a new terminal, which lasts until it is closed or Reins ends.
                terminal_open(cwd: String, program: TerminalProgram, size: TerminalSize) -> TerminalInfo;
                terminal_list() -> Vec<TerminalId>;
                /// Types bytes. Calls may overtake each other, so wait for one before making the next.
                terminal_write(terminal: TerminalId, base64: String) -> ();
                terminal_resize(terminal: TerminalId, size: TerminalSize) -> ();
                /// Says that the output up to `end` is drawn. The program is held up while 64 KiB are not.
                terminal_acknowledge(terminal: TerminalId, end: u64) -> ();
                /// Returns when every process in it is gone.
                terminal_close(terminal: TerminalId) -> ();

                /// The most recently active comes first. `before` is the last session of the previous page.
                session_list(shelf: Shelf, cwd: Option<String>, before: Option<SessionId>, limit: u32) -> Vec<Session>;
                session_create(cwd: String, config: SessionConfig) -> Session;
                /// Makes a fresh sample project, and a session in which the scripted demo has begun. It needs no provider.
                demo_start(language: Language) -> Session;
                /// Says that a first prompt is being typed: starts a harness for `session_create` to take over.
                session_prepare_new(cwd: String, config: SessionConfig) -> ();
                /// Says that a prompt is being typed: starts the harness, or keeps it, for two minutes more.
                session_prepare(session: SessionId) -> ();
                /// Fails unless this process runs the session.
                session_runs_here(session: SessionId) -> ();
                /// The last `limit` items before the item `before`, or before the end.
                session_page(session: SessionId, before: Option<ItemId>, limit: u32) -> SessionPage;
                /// The first `limit` items from the item `first` on.
                session_page_from(session: SessionId, first: ItemId, limit: u32) -> SessionPage;
                /// The latest `limit` prompts, oldest first.
                session_outline(session: SessionId, limit: u32) -> Vec<OutlineEntry>;
                /// The items that hold this text in any letter case, long outputs included; oldest first.
                session_find(session: SessionId, text: String) -> Vec<FindHit>;
                /// Titles, then items, that hold every word; newest first. Ask with a higher limit for more.
                session_search(query: String, limit: u32) -> Vec<SearchHit>;
                /// Sessions for a prompt to refer to, by id, title or words. With no query, the latest.
                reference_find(query: String, except: Option<SessionId>) -> Vec<Reference>;
                ask_draft(session: SessionId) -> AskDraft;
                session_rename(session: SessionId, title: String) -> ();
                session_mark(session: SessionId, mark: Mark, on: bool) -> ();
                /// The harness cannot change once the session has a turn.
                session_configure(session: SessionId, config: SessionConfig) -> ();
                /// Starts a turn, and returns once the prompt is saved.
                session_send(session: SessionId, prompt: Prompt) -> TurnNumber;
                /// The packet that a handoff would send now.
                handoff_preview(
                    session: SessionId, to: HarnessId, mode: HandoffMode, account: Option<String>
                ) -> Packet;
                /// Starts the receiver's first turn. If that ends before it has done anything, all is put back.
                handoff_send(session: SessionId, request: HandoffRequest) -> TurnNumber;
                /// Adds words to the running turn.
                session_steer(session: SessionId, prompt: Prompt) -> ();
                session_stop(session: SessionId) -> ();
                session_answer(session: SessionId, request: RequestId, answer: Answer) -> ();
                queue_change(session: SessionId, change: QueueChange) -> ();
                /// Earlier prompts, newest first: those of this session, then others of the project.
                prompt_history(cwd: Option<String>, session: Option<SessionId>, limit: u32) -> Vec<Prompt>;

                /// The session that it was forked from, and its own forks.
                session_lineage(session: SessionId) -> Lineage;
                /// The rules and memory that each of its threads was given, oldest first.
                session_instructions(session: SessionId) -> Vec<GivenInstructions>;
                /// By its own id or that of one of its sessions. It reads each one's changes and gate afresh.
                compare_get(id: String) -> Comparison;

                /// What an undo or a redo would do to each file. It changes none.
                undo_preview(session: SessionId, request: UndoRequest) -> UndoPlan;
                /// Plans afresh, and gives what it really did.
                undo_apply(session: SessionId, request: UndoRequest) -> UndoPlan;
                /// The undos, redos and reverts that replaced or deleted files in a folder, newest first.
                restore_list(cwd: String) -> Vec<Restore>;
                /// Copies what a restore displaced into a new or empty folder, and counts the files.
                restore_copy(cwd: String, id: String, folder: String) -> u32;

                /// The gate in force, and what its latest run is worth for the files as they are now.
                gate_get(session: SessionId) -> GateState;
                /// With no setting, the session follows its project again.
                gate_set(session: SessionId, setting: Option<GateSetting>) -> ();
                /// Writes the session's gate into the project's file.
                gate_save_default(session: SessionId) -> ();
                /// Starts the checks, and returns once that is saved.
                gate_verify(session: SessionId, cause: RunCause) -> ();
                gate_cancel(session: SessionId) -> ();

                /// As the user. It returns once that is saved, and the work goes on.
                team_act(session: SessionId, action: TeamAction) -> TeamReceipt;
                /// After so many steps, or now. A member's session gives its lead's.
                team_get(session: SessionId, step: Option<u32>) -> Team;
                team_steps(session: SessionId) -> Vec<TeamStep>;
                /// Returns when it is carried out, which for a review takes as long as the reviewer does.
                gate_review(session: SessionId, action: ReviewAction) -> ();

                /// A project's long tasks, the one that `session` is attached to, and `task` judged on the files in `cwd`.
                ledger_read(cwd: String, session: Option<SessionId>, task: Option<TaskId>) -> LedgerView;
                /// As the user. It gives the task that it was about.
                ledger_change(cwd: String, change: LedgerChange) -> Option<TaskId>;

                /// Every schedule with its latest run, and the one named `history` with all its runs.
                schedule_read(history: Option<String>) -> Schedules;
                /// The first times of a schedule that is saved now.
                schedule_preview(when: String) -> SchedulePreview;
                /// Gives the schedule's id.
                schedule_change(change: ScheduleChange) -> String;

                /// The extent of a session's trajectory, and what has changed after the event `since`.
                trajectory_get(session: SessionId, since: Option<Seq>) -> Trajectory;
                /// A session and its children on one axis.
                trajectory_team(session: SessionId) -> TeamTrajectory;
                /// A stretch of the axis, in as much detail as its cells can show.
                trajectory_tile(session: SessionId, range: TileRange, filter: SpanFilter) -> Tile;
                /// Up to 1,000 spans, in the cursor's direction.
                trajectory_spans(session: SessionId, filter: SpanFilter, cursor: SpanCursor, limit: u32) -> Vec<Span>;
                /// How many spans pass the filter, of all or of those before one.
                trajectory_count(session: SessionId, filter: SpanFilter, before: Option<SpanId>) -> u32;
                trajectory_span(session: SessionId, span: SpanId) -> SpanDetail;
                /// Of all, or only of a turn or a stretch. While a turn runs, its spans count up to `to`.
                trajectory_summary(
                    session: SessionId, turn: Option<TurnNumber>, from: Option<ActiveTime>, to: Option<ActiveTime>
                ) -> TrajectorySummary;
                /// What ran at this time, and up to 50 `recent` spans that had ended.
                trajectory_moment(session: SessionId, at: ActiveTime, recent: u32) -> Moment;

                /// `midnights` are the start of each day and the end of the last, in order.
                usage_report(midnights: Vec<Timestamp>, by: UsageBy) -> UsageReport;
                /// The rate limits that harnesses last reported, for each account.
                usage_limits() -> Vec<AccountLimits>;

                /// What an import of these harnesses, or of all, would read. It starts those that must be asked.
                import_preview(harnesses: Vec<HarnessId>) -> Vec<ImportSource>;

                /// Checks and stores an image for a prompt.
                image_add(name: String, base64: String) -> Image;
                /// Stores a long paste for a prompt.
                paste_add(text: String) -> Paste;
                /// A blob's bytes, in base64.
                blob_read(id: BlobId) -> String;
                /// Some lines of a blob of text. It has one part for each whole 64 KiB, and at least one.
                blob_part(id: BlobId, index: u32) -> String;
                /// How often each part of a blob holds this text, in any letter case.
                blob_find(id: BlobId, text: String) -> Vec<u32>;

                /// Every harness's global skills and, with `cwd`, that project's, with those in the holding folder.
                skill_list(cwd: Option<String>) -> SkillList;
                skill_show(cwd: Option<String>, skill: String) -> SkillDetail;
                /// With `cwd` it changes that project's skills, and otherwise the global ones.
                skill_change(cwd: Option<String>, change: SkillChange) -> SkillOutcome;

                /// Every skin that is built in, installed or on offer, ready to draw. It never uses the network.
                skin_list() -> SkinMarket;
                /// A built-in or installed skin. Its manifest may serve as a draft.
                skin_get(id: String) -> SkinEntry;
                /// A picture at full size, as a `data:` URL.
                skin_picture(picture: String) -> String;
                /// With no id, the stock look.
                skin_apply(id: Option<String>) -> ();
                /// Installs a package, a skin's folder, a picture or a VS Code theme.
                skin_add(path: String, replace: bool) -> SkinEntry;
                /// If it is worn, the stock look comes back.
                skin_remove(id: String) -> ();
                /// By its HTTPS URL or its folder.
                skin_catalog_add(location: String) -> SkinCatalog;
                /// Skins that were installed from it stay.
                skin_catalog_remove(location: String) -> ();
                /// Reads one index again, or all. One that cannot be read has a `problem`, and keeps its skins.
                skin_catalog_refresh(location: Option<String>) -> Vec<SkinCatalog>;
                skin_draft_from_picture(path: String) -> SkinManifest;
                skin_draft_from_vscode(path: String) -> SkinManifest;
                /// Stores a picture, whose id a draft may then give as a background's `image`.
                skin_picture_add(path: String) -> SkinPicture;
                /// It decodes nothing, so it may be called on every edit.
                skin_resolve(draft: SkinManifest) -> ResolvedSkin;
                /// Over the user's own skin `replaces`, or else as a new one with an id from its name.
                skin_save(draft: SkinManifest, replaces: Option<String>) -> SkinEntry;
                /// Writes a skin, saved or not, as one file.
                skin_export(draft: SkinManifest, path: String) -> ();

                /// Names a scratch file, for a command to write for a browser, or to read once a page has filled it.
                transfer_begin(name: String) -> Transfer;
                transfer_append(id: String, base64: String) -> ();
                transfer_end(id: String) -> ();

                /// Sizes by kind and project, and the `limit` biggest sessions of the project `cwd`, or of all.
                storage_report(cwd: Option<String>, limit: u32) -> StorageReport;
                storage_compact() -> Compacted;
                /// Removes the blobs that no session or draft has used for an hour.
                storage_sweep() -> Swept;
                /// Removes the snapshots that are past their time, and gives the size of all before and after.
                storage_prune() -> Compacted;
                storage_check(repair: bool) -> StorageCheck;
                /// It works while the database is damaged.
                storage_backups() -> Backups;
                /// To a file, into a folder or, with no path, into the home's folder of backups.
                storage_back_up(path: Option<String>) -> Backup;
                /// Removes one of the things that `storage_backups` lists.
                storage_remove_backup(path: String) -> ();
                /// With no path, the newest backup that proves sound. Every window then hears `replaced`.
                storage_restore(path: Option<String>) -> Restored;
                /// Only in the place of a damaged database. Gives the folder that holds that.
                storage_start_empty() -> String;
                storage_empty_bin() -> Erased;
                /// Deletes a session, if it is not yet in the bin, and erases it for good.
                session_erase(session: SessionId) -> Erased;

                settings_get() -> SettingsState;
                /// Also warns of what the settings name and this machine lacks. It may wait for the login shell.
                settings_check() -> SettingsState;
                /// Writes one key, such as `["proxy", "url"]`. With no value, the key goes back to its default.
                settings_set(key: Vec<String>, value: Option<SettingValue>) -> SettingsState;

                /// The project's workflows, the user's and the shipped ones. One that is broken has its mistakes.
                workflow_list(cwd: Option<String>) -> Vec<WorkflowInfo>;
                /// Checks all that can be checked, and then gives the session of the run, which has begun.
                workflow_start(request: WorkflowStart) -> SessionId;
                /// The latest 50, of one project or of all.
                workflow_runs(cwd: Option<String>) -> Vec<Session>;
                workflow_act(session: SessionId, action: WorkflowAction) -> ();

                /// The templates for a team's members. One whose file is broken has its problem.
                role_list() -> Vec<Role>;
                /// With no text, its file goes. `was` is the text that was edited, or none for a new role.
                role_save(name: String, text: Option<String>, was: Option<String>) -> ();
                /// The hooks of the settings, and with a folder those of that project too. Some may have mistakes.
                hook_list(cwd: Option<String>) -> Vec<HookInfo>;
                hook_change(change: HookChange) -> ();
                /// Runs a hook outside any session.
                hook_test(test: HookTest) -> HookTrial;
                about() -> About;
                /// The text without its secrets, for showing outside Reins.
                text_redact(text: String) -> String;
                /// Versions, harnesses, settings and logs as text, redacted.
                diagnostics_bundle() -> String;
                diagnostics_save(path: String) -> ();
                /// What the interface keeps between launches, such as its panes. The kernel does not read it.
                view_state_get() -> Vec<(String, String)>;
                view_state_set(key: String, value: Option<String>) -> ();
            }
            streams {
                /// News about the whole home, from every process that uses it. It begins with `reload`.
                changes_watch() -> Change;
                /// How the storage job of this process is getting on; none while there is no job.
                storage_progress() -> Option<StorageProgress>;
                /// Takes a snapshot; with `only_first`, only if the project has none. Closing the stream stops it.
                project_snapshot(cwd: String, only_first: bool) -> SnapshotUpdate;
                /// The settings now, and again whenever anyone changes their file.
                settings_watch() -> SettingsState;
                /// The skin that is worn, now and whenever it changes. None stands for the stock look.
                skin_watch() -> Option<ResolvedSkin>;
                /// Installs or updates a catalog's skin. Closing the stream cancels it.
                skin_install(catalog: String, id: String, replace: bool) -> SkinProgress;
                /// A session's events after the number `after`, then its live ones, at most one batch a frame.
                session_watch(session: SessionId, after: Seq) -> Vec<Update>;
                /// Keeps the edits of a session's queue open. Ten seconds after the last such stream, they are dropped.
                queue_hold_edits(session: SessionId) -> ();
                /// Writes a session and its descendants to a file. Closing the stream cancels that.
                session_export(session: SessionId, path: String, options: ExportOptions) -> ExportUpdate;
                /// Imports the history of these harnesses, or of all. Closing the stream stops it; what was saved stays.
                import_run(harnesses: Vec<HarnessId>) -> ImportUpdate;
                /// Checks an exported zip, and lets the commands that read see its sessions until the stream is closed.
                replay_open(path: String) -> ReplayUpdate;
                /// Compares files, and gives their outlines a batch at a time. Closing the stream cancels that.
                review_open(cwd: String, session: Option<SessionId>, scope: ReviewScope) -> ReviewUpdate;
                /// Makes a worktree, sets it up, and makes a session in it. Closing the stream takes all that back.
                worktree_start(cwd: String, config: SessionConfig) -> WorktreeProgress;
                /// Makes a new session of a session's first turns. Closing the stream takes back an unfinished worktree.
                session_fork(session: SessionId, request: ForkRequest) -> WorktreeProgress;
                /// Makes a worktree and a session for each harness, and sends them the prompt. It ends with the first.
                compare_start(request: CompareRequest) -> WorktreeProgress;
                /// Makes a session's worktree again, switches it back, or finishes its set-up.
                worktree_restore(session: SessionId) -> WorktreeProgress;
                /// The run that is under way, with its output, until it ends; or else only the latest run.
                gate_watch(session: SessionId) -> GateRun;
                /// Runs a long task's commands and reviews, and keeps the evidence. Closing the stream cancels that.
                ledger_verify(cwd: String, session: Option<SessionId>, task: TaskId) -> GateRun;
                /// The session's team now, and whenever it changes.
                team_watch(session: SessionId) -> Team;
                /// A run of a workflow now, and whenever it changes.
                workflow_watch(session: SessionId) -> WorkflowRun;
                /// A terminal's recent output, then its live output, then its exit.
                terminal_watch(terminal: TerminalId) -> TerminalUpdate;
            }
        }
    };
}
