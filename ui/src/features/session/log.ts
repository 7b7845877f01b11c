// What the page knows of one session, and how events change it. Every function here is pure.

import type { Event, Item, Queue, Request, Session, SessionPage, Turn, Update, Usage } from "@/kernel";

export interface SessionLog {
  session: Session;
  /** The last saved event that this reflects. */
  seq: number;
  /** The window: a stretch of the session's items, after any older subagent calls that they belong to. Oldest first. */
  items: Item[];
  /** Kept apart from the items, so that a delta changes nothing that the rest of the timeline is made from. */
  texts: ReadonlyMap<number, string>;
  /** Items below this id exist but are not loaded. Null when all are. */
  olderBefore: number | null;
  /** Items from this id on exist but are not loaded. Null when the window holds the end. */
  newerFrom: number | null;
  /** The latest prompt that began a turn while the session was watched. */
  freshPrompt: number | null;
  /** Those of the window, and the latest. */
  turns: Turn[];
  requests: Request[];
  queue: Queue;
}

const NO_USAGE: Usage = { input_tokens: 0, cached_tokens: 0, output_tokens: 0, cost_usd: null, credits: null };

export function fromPage({ session, seq, items, more, later, turns, requests, queue }: SessionPage): SessionLog {
  return {
    session,
    seq,
    items: items.map(({ item }) => item),
    texts: new Map(items.map(({ item, text }) => [item.id, text])),
    olderBefore: more ? (items[0]?.item.id ?? null) : null,
    newerFrom: later ? (items.at(-1)?.item.id ?? 0) + 1 : null,
    freshPrompt: null,
    turns,
    requests,
    queue,
  };
}

export const inWindow = ({ olderBefore, newerFrom }: Pick<SessionLog, "olderBefore" | "newerFrom">, item: number) =>
  item >= (olderBefore ?? 0) && item < (newerFrom ?? Number.POSITIVE_INFINITY);

export function applyUpdates(before: SessionLog, updates: Update[]): SessionLog {
  const texts = new Map(before.texts);
  const log = { ...before, texts };
  for (const { seq, at, event } of updates) {
    if (seq !== null && seq <= log.seq) continue;
    log.seq = seq ?? log.seq;
    apply(log, texts, event, at);
  }
  const state = log.requests.length > 0 ? "waiting" : log.session.last_status === "running" ? "running" : "idle";
  if (state !== log.session.state) log.session = { ...log.session, state };
  return log;
}

/** Changes `log` and `texts`, which are this batch's own copies. What they hold is replaced, never changed. */
function apply(log: SessionLog, texts: Map<number, string>, event: Event, at: number) {
  const changeSession = (change: Partial<Session>) => {
    log.session = { ...log.session, ...change };
  };
  const changeTurn = (number: number, change: (turn: Turn) => Partial<Turn>) => {
    log.turns = log.turns.map((turn) => (turn.number === number ? { ...turn, ...change(turn) } : turn));
  };
  // An earlier one is known only if its turn is loaded.
  const findHandoff = () =>
    changeSession({ handoff: log.turns.findLast(({ handoff, undone }) => handoff && !undone.conversation)?.handoff });

  switch (event.type) {
    case "text": {
      const text = texts.get(event.item);
      if (text === undefined || event.offset > text.length) break;
      texts.set(event.item, text.slice(0, event.offset) + event.text);
      break;
    }
    case "item": {
      const { item } = event;
      if (item.kind.type === "prompt" && !item.kind.steer && item.parent === null) log.freshPrompt = item.id;
      if (!inWindow(log, item.id) && !texts.has(item.id)) break;
      const previous = log.items.findLastIndex(({ id }) => id <= item.id);
      log.items = texts.has(item.id) ? log.items.with(previous, item) : log.items.toSpliced(previous + 1, 0, item);
      texts.set(item.id, texts.get(item.id) ?? "");
      break;
    }
    case "retracted":
      if (texts.delete(event.item)) log.items = log.items.filter(({ id }) => id !== event.item);
      break;
    case "turn_started": {
      const { turn: number, harness, account, unprompted } = event;
      if (log.turns.some((turn) => turn.number === number)) break;
      log.turns = [
        ...log.turns,
        {
          number,
          harness,
          account,
          unprompted,
          status: "running",
          failure: null,
          usage: NO_USAGE,
          started_at: at,
          ended_at: null,
          snapshots: { before: null, after: null, changed: 0, no_undo: null, head: null, saved_meanwhile: [] },
          undone: { files: false, conversation: false },
          gate: null,
        },
      ];
      changeSession({ turns: number, redoable: 0, last_status: "running", updated_at: at, archived: false });
      break;
    }
    case "turn_ended":
      changeTurn(event.turn, () => ({ status: event.status, failure: event.failure, ended_at: at }));
      if (event.turn === log.session.turns) changeSession({ last_status: event.status, updated_at: at });
      if (event.status === "completed" || event.status === "failed") changeSession({ unread: true });
      break;
    case "handed_off":
      changeTurn(event.handoff.turn, () => ({ handoff: event.handoff }));
      changeSession({ handoff: event.handoff, context: null });
      break;
    case "handoff_settled": {
      const { turn: number, taken } = event;
      const handoff = log.turns.find((turn) => turn.number === number)?.handoff;
      if (!handoff) break;
      const undone = { files: !taken, conversation: !taken };
      changeTurn(number, () => ({ handoff: { ...handoff, state: taken ? "taken" : "failed" }, undone }));
      if (!taken) changeSession({ redoable: handoff.redoable });
      findHandoff();
      break;
    }
    case "snapshots":
      changeTurn(event.turn, () => ({ snapshots: event.snapshots }));
      break;
    case "undo": {
      const { redoes, file_turns, conversation_turns } = event.marker;
      const undoes = redoes === null;
      for (const number of file_turns) changeTurn(number, ({ undone }) => ({ undone: { ...undone, files: undoes } }));
      for (const number of conversation_turns) {
        changeTurn(number, ({ undone }) => ({ undone: { ...undone, conversation: undoes } }));
      }
      changeSession({ redoable: Math.max(0, log.session.redoable + (undoes ? 1 : -1)) });
      if (log.turns.some(({ number, handoff }) => handoff && conversation_turns.includes(number))) findHandoff();
      break;
    }
    case "team":
      changeSession({ team: event.summary });
      break;
    case "workflow": {
      const { change } = event;
      if (change.type === "started") {
        const { name, status, unattended } = change.run;
        changeSession({ workflow: { name, status, unattended } });
      } else if (change.type === "status" && log.session.workflow) {
        changeSession({ workflow: { ...log.session.workflow, status: change.status } });
      }
      break;
    }
    case "gate_set":
      changeSession({ gate: { run: null, ...log.session.gate, setting: event.setting } });
      break;
    case "plan_reviewed":
      changeSession({ gate: { run: null, setting: null, ...log.session.gate, plan: log.seq } });
      break;
    case "gate_ran":
      changeSession({ gate: { setting: null, ...log.session.gate, run: log.seq } });
      changeTurn(event.run.turn, () => ({ gate: event.run }));
      break;
    case "used":
      changeTurn(event.turn, ({ usage }) => ({ usage: sum(usage, event.usage) }));
      break;
    case "request_opened":
      log.requests = [...log.requests.filter(({ id }) => id !== event.request.id), event.request];
      break;
    case "request_settled":
      log.requests = log.requests.filter(({ id }) => id !== event.request);
      break;
    case "configured":
      changeSession({ config: event.config });
      break;
    case "queue":
      log.queue = event.queue;
      changeSession({ queued: event.queue.prompts.length, queue_paused: event.queue.paused !== null });
      break;
    case "marked":
      changeSession(event.mark === "deleted" ? { deleted_at: event.on ? at : null } : { [event.mark]: event.on });
      break;
    case "forked":
      changeSession({ origin: event.origin });
      break;
    case "compared":
      changeSession({ comparison: event.comparison });
      break;
    case "worktree":
      changeSession({ worktree: event.worktree });
      break;
    case "titled":
      changeSession({ title: event.title });
      break;
    case "context":
      changeSession({ context: event.context });
      break;
  }
}

function sum(a: Usage, b: Usage): Usage {
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    cached_tokens: a.cached_tokens + b.cached_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: sumKnown(a.cost_usd, b.cost_usd),
    credits: sumKnown(a.credits, b.credits),
  };
}

const sumKnown = (a: number | null, b: number | null) => (a === null && b === null ? null : (a ?? 0) + (b ?? 0));
