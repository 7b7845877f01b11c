//! What each harness is tested for.

suite!(codex,
    has: [read_only, ask, edits, full, plan_mode, compaction, images, live_output, questions, resume, steer,
        subagents, tokens],
    lacks: [cost],
);
suite!(claude,
    has: [read_only, ask, edits, full, plan_mode, compaction, cost, images, live_output, questions, resume, steer,
        subagents, tokens],
    lacks: [],
);
suite!(cline,
    has: [read_only, ask, edits, full, plan_mode, resume],
    lacks: [compaction, cost, images, live_output, questions, steer, subagents, tokens],
);
