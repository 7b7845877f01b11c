-- The truth. Rows are added and never changed.
CREATE TABLE events (
    session INTEGER NOT NULL REFERENCES sessions (key),
    seq     INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    version INTEGER NOT NULL,
    text_of INTEGER, -- for a text event, its item
    body    TEXT NOT NULL,
    PRIMARY KEY (session, seq)
) STRICT;
CREATE INDEX events_text ON events (session, text_of, seq) WHERE text_of IS NOT NULL;

-- Projections of the log. A `body` is the protocol's type as JSON; the other columns are there to be searched.
CREATE TABLE sessions (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    head       INTEGER NOT NULL,
    cwd        TEXT NOT NULL, -- its project, even if it runs in a worktree
    updated_at INTEGER NOT NULL,
    busy       INTEGER NOT NULL DEFAULT 0,
    attention  INTEGER NOT NULL DEFAULT 0,
    pinned     INTEGER NOT NULL DEFAULT 0,
    archived   INTEGER NOT NULL DEFAULT 0,
    deleted_at INTEGER, -- 0 once it is being erased
    message_bytes INTEGER NOT NULL DEFAULT 0, -- of its log; see tally.rs
    tool_bytes    INTEGER NOT NULL DEFAULT 0,
    body       TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_recent ON sessions (updated_at);
CREATE INDEX sessions_of_project ON sessions (cwd, updated_at);
CREATE INDEX sessions_busy ON sessions (updated_at) WHERE busy;
CREATE INDEX sessions_attention ON sessions (updated_at) WHERE attention;
CREATE INDEX sessions_pinned ON sessions (updated_at) WHERE pinned;
CREATE INDEX sessions_archived ON sessions (updated_at) WHERE archived;
CREATE INDEX sessions_deleted ON sessions (deleted_at) WHERE deleted_at IS NOT NULL;
-- A query finds these three only if it repeats their expressions: see sessions.rs and workflows.rs.
CREATE INDEX sessions_of_parent ON sessions (iif(json_valid(body), body ->> 'parent', NULL))
    WHERE iif(json_valid(body), body ->> 'parent', NULL) IS NOT NULL;
CREATE INDEX sessions_in_worktree ON sessions (iif(json_valid(body), body ->> '$.worktree.path', NULL))
    WHERE iif(json_valid(body), body ->> '$.worktree.path', NULL) IS NOT NULL;
CREATE INDEX sessions_of_workflows ON sessions (updated_at) WHERE instr(body, '"workflow":{');

CREATE TABLE turns (
    session INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    undone  INTEGER NOT NULL, -- it has left the conversation
    body    TEXT NOT NULL,
    PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX turns_handed_off ON turns (session, number) WHERE instr(body, '"handoff":{');

-- Undos and redos. See undos.rs.
CREATE TABLE undos (
    session    INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    id         TEXT NOT NULL,
    after_turn INTEGER NOT NULL, -- the session's latest at the time
    stands     INTEGER NOT NULL, -- it is an undo, and was not redone
    body       TEXT NOT NULL,
    PRIMARY KEY (session, seq)
) STRICT;

-- An item's text is not copied here. It is its text events from `text_from` on.
CREATE TABLE items (
    key       INTEGER PRIMARY KEY,
    session   INTEGER NOT NULL,
    id        INTEGER NOT NULL,
    turn      INTEGER NOT NULL,
    role      TEXT, -- for the items that are looked up by their sort; see `role` in projection.rs
    open      INTEGER NOT NULL,
    retracted INTEGER NOT NULL DEFAULT 0,
    text_from INTEGER NOT NULL DEFAULT 0,
    span      INTEGER, -- its place in the trajectory
    ran_until INTEGER, -- for a tool call, a time after which it surely did nothing; see activity.rs
    body      TEXT NOT NULL,
    UNIQUE (session, id)
) STRICT;
CREATE INDEX items_open ON items (session) WHERE open;
CREATE INDEX items_prose ON items (session, role, turn, id) WHERE role IS NOT NULL;
CREATE INDEX items_ran ON items (session, ran_until) WHERE ran_until IS NOT NULL;

CREATE TABLE requests (
    session INTEGER NOT NULL,
    id      INTEGER NOT NULL,
    open    INTEGER NOT NULL,
    granted INTEGER NOT NULL DEFAULT 0, -- allowed for the rest of the session
    body    TEXT NOT NULL,
    PRIMARY KEY (session, id)
) STRICT;
CREATE INDEX requests_open ON requests (session, id) WHERE open;
CREATE INDEX requests_granted ON requests (session, id) WHERE granted;

CREATE TABLE threads (
    session     INTEGER NOT NULL,
    harness     TEXT NOT NULL,
    account     TEXT NOT NULL, -- empty for the harness's own login
    thread      TEXT NOT NULL,
    missed_from INTEGER, -- the turn with which another thread took over
    opened_in   INTEGER NOT NULL, -- the turn with which it last took over
    lane        INTEGER NOT NULL, -- 0, or the turn of the blind handoff that opened it beside the harness's own
    PRIMARY KEY (session, harness, account, lane)
) STRICT, WITHOUT ROWID;

CREATE TABLE thread_points (
    session INTEGER NOT NULL,
    turn    INTEGER NOT NULL,
    thread  TEXT NOT NULL,
    point   TEXT NOT NULL,
    PRIMARY KEY (session, turn)
) STRICT, WITHOUT ROWID;

-- See instructions.rs.
CREATE TABLE instructions (
    session INTEGER NOT NULL,
    harness TEXT NOT NULL,
    thread  TEXT NOT NULL,
    seq     INTEGER NOT NULL, -- the event that holds them
    PRIMARY KEY (session, harness, thread)
) STRICT, WITHOUT ROWID;

-- See checkpoints.rs.
CREATE TABLE checkpoints (
    session INTEGER NOT NULL,
    id      TEXT NOT NULL,
    seq     INTEGER NOT NULL, -- the event that holds it
    sent_in INTEGER,
    PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;

-- The events that change a session's team. See teams.rs.
CREATE TABLE team_steps (
    session INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    PRIMARY KEY (session, seq)
) STRICT, WITHOUT ROWID;

-- See forks.rs.
CREATE TABLE relatives (
    session INTEGER PRIMARY KEY,
    root    TEXT NOT NULL -- the id of the session that it was forked from, or of its comparison
) STRICT;
CREATE INDEX relatives_of_root ON relatives (root);

CREATE TABLE queues (
    session  INTEGER PRIMARY KEY,
    draining INTEGER NOT NULL,
    body     TEXT NOT NULL
) STRICT;
CREATE INDEX queues_draining ON queues (session) WHERE draining;

-- A row for each turn, in the order of their starts. See usage.rs.
CREATE TABLE usage (
    at      INTEGER NOT NULL,
    session INTEGER NOT NULL,
    turn    INTEGER NOT NULL,
    ended   INTEGER NOT NULL,
    harness TEXT NOT NULL,
    account TEXT,
    project TEXT NOT NULL,
    model   TEXT, -- the chosen one, for a turn that reports nothing
    spent   TEXT NOT NULL,
    PRIMARY KEY (at, session, turn)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX usage_of_turn ON usage (session, turn);

-- See trajectory/state.rs and trajectory/pages.rs.
CREATE TABLE trajectories (
    session INTEGER PRIMARY KEY,
    body    TEXT NOT NULL
) STRICT;

CREATE TABLE trajectory_pages (
    session INTEGER NOT NULL,
    track   INTEGER NOT NULL,
    page    INTEGER NOT NULL,
    start   INTEGER NOT NULL, -- the first and last active time that its records touch
    reach   INTEGER NOT NULL,
    seq     INTEGER NOT NULL, -- the event that last changed it
    body    BLOB NOT NULL,
    PRIMARY KEY (session, track, page)
) STRICT;
CREATE INDEX trajectory_extents ON trajectory_pages (session, track, page, start, reach, seq);

CREATE TABLE trajectory_names (
    session INTEGER NOT NULL,
    id      INTEGER NOT NULL,
    name    TEXT NOT NULL,
    PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX trajectory_name_ids ON trajectory_names (session, name);

CREATE TABLE blob_uses (
    session INTEGER NOT NULL,
    blob    TEXT NOT NULL,
    kind    TEXT NOT NULL, -- 'image', 'message' or 'tool'
    bytes   INTEGER NOT NULL,
    PRIMARY KEY (session, blob)
) STRICT, WITHOUT ROWID;
CREATE INDEX blob_users ON blob_uses (blob);

-- See search.rs and tokens.rs.
CREATE VIRTUAL TABLE search USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');

-- State that belongs to no session.
CREATE TABLE projects (
    path    TEXT PRIMARY KEY,
    used_at INTEGER NOT NULL,
    trusted TEXT -- the fingerprint of the commands that the user trusts
) STRICT;

CREATE TABLE limits (
    harness TEXT NOT NULL,
    account TEXT NOT NULL, -- empty for the harness's own login
    id      TEXT NOT NULL,
    seen_at INTEGER NOT NULL,
    until   INTEGER NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (harness, account, id)
) STRICT, WITHOUT ROWID;

-- Every thread that a session has ever had, and those that imports have read. See imports.rs.
CREATE TABLE own_threads (
    harness TEXT NOT NULL,
    thread  TEXT NOT NULL,
    PRIMARY KEY (harness, thread)
) STRICT, WITHOUT ROWID;

CREATE TABLE imports (
    harness TEXT NOT NULL,
    thread  TEXT NOT NULL,
    made    INTEGER, -- the key of its session, which may since have been erased
    stamp   TEXT NOT NULL,
    gone    TEXT,
    ledger  TEXT NOT NULL,
    PRIMARY KEY (harness, thread)
) STRICT;

-- See long_tasks.rs.
CREATE TABLE long_tasks (
    project    TEXT NOT NULL, -- the id that a repository's worktrees share
    id         INTEGER NOT NULL,
    open       INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    head       TEXT, -- NULL once it is removed
    history    TEXT, -- last, so that a list never reads it
    PRIMARY KEY (project, id)
) STRICT;

CREATE TABLE task_sessions (
    id         TEXT PRIMARY KEY, -- a session's; a column named `session` would make this a projection
    project    TEXT NOT NULL,
    task       INTEGER NOT NULL,
    after_turn INTEGER
) STRICT;

CREATE TABLE notes (
    key  TEXT PRIMARY KEY,
    body TEXT NOT NULL
) STRICT;
