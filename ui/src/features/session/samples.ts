// Values for tests to build on.

import type { Item, SessionPage, Turn } from "@/kernel";

export const item = (id: number, fields: Partial<Item> = {}): Item => ({
  id,
  turn: 1,
  parent: null,
  status: "running",
  kind: { type: "message" },
  full_text: null,
  started_at: 0,
  ended_at: null,
  ...fields,
});

export const turn = (number: number): Turn => ({
  number,
  harness: "codex",
  account: null,
  unprompted: false,
  status: "running",
  failure: null,
  usage: { input_tokens: 0, cached_tokens: 0, output_tokens: 0, cost_usd: null, credits: null },
  started_at: 0,
  ended_at: null,
  snapshots: { before: null, after: null, changed: 0, no_undo: null, head: null, saved_meanwhile: [] },
  undone: { files: false, conversation: false },
  gate: null,
});

export const page = (items: Item[], fields: Partial<SessionPage> = {}): SessionPage => ({
  session: {
    id: "session",
    title: "",
    cwd: "/project",
    worktree: null,
    parent: null,
    config: { harness: "codex", account: null, model: null, effort: null, access: "ask", plan: false },
    state: "running",
    turns: 1,
    redoable: 0,
    gate: null,
    last_status: "running",
    context: null,
    queued: 0,
    queue_paused: false,
    pinned: false,
    archived: false,
    unread: false,
    deleted_at: null,
    created_at: 0,
    updated_at: 0,
  },
  seq: 10,
  items: items.map((item) => ({ item, text: "" })),
  more: false,
  turns: [turn(1)],
  requests: [],
  later: false,
  queue: { prompts: [], paused: null },
  ...fields,
});
