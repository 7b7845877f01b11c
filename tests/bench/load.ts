// Sixteen sessions stream turn after turn in the real window, whose four panes go round them all.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../window/support/desktop";
import { nameOf, openFilesOf, threadsOf, treeOf } from "../window/support/processes";
import { atDesk, command, type Desk, STREAMER, until } from "./support/desk";
import { type Figure, MEGABYTE, median, milliseconds } from "./support/figures";
import { Socket } from "./support/socket";
import { memoryOf, sum, windowLoad, windowMemory, windowProcesses } from "./support/usage";

export const LOAD_MINUTES = 20;
const SESSIONS = 16;
const PANES = 4;
const DELTAS_PER_SECOND = 100;
const TURN_SECONDS = 20;
/** From one prompt of a session to its next. The sessions take theirs one after another, evenly spread. */
const ROUND_MS = (TURN_SECONDS + 1) * 1000;
/** One pane is given another session after this many prompts. It is no factor of the sessions, so all get a turn. */
const PROMPTS_TO_A_SWITCH = 3;
const SAMPLE_MS = 3000;
/** The first turn's includes the start of its harness. */
const MOST_LAG_MS = 5000;

interface Page {
  session: { state: string; turns: number };
  items: { item: { id: number; turn: number; status: string; kind: { type: string } }; text: string }[];
  turns: { number: number; status: string }[];
  more: boolean;
}

type Amount = "memory" | "kernel" | "files" | "threads" | "processes";
type Sample = Record<Amount, number> & { threadNames: string[] };

export const load = (minutes: number) =>
  atDesk(async function* (desk) {
    const rounds = Math.max(2, Math.ceil((minutes * 60_000) / ROUND_MS));
    const { lab, history } = desk;
    await lab.reins("harness", "add", "load", "--", "node", STREAMER, history.replies, `${DELTAS_PER_SECOND}`);
    const config = { harness: "load", model: null, effort: null, access: "ask", plan: false };
    const sessions: string[] = [];
    const seen = await desk.show(
      async (app) => {
        while (sessions.length < SESSIONS) {
          sessions.push((await command<{ id: string }>(app, "session_create", { cwd: lab.facts.project, config })).id);
        }
        return sessions.slice(0, PANES);
      },
      (app) => new Run(app, sessions).watch(rounds),
    );
    const { bytes, calls } = await readBack(desk, sessions, rounds);
    const work = `${rounds * SESSIONS} turns, ${calls} calls and ${(bytes / MEGABYTE).toFixed(1)} MB stored whole`;
    yield {
      name: "sixteen sessions: the latest that a turn's end was seen",
      value: Math.max(...seen.lags),
      unit: "ms",
      target: ["≤", MOST_LAG_MS],
      basis: `median ${milliseconds(median(seen.lags))}, asked from 1 s after it was due; ${seen.inPanes} seen in a pane, ${seen.switches} switches, ${seen.cpu.toFixed(0)}% of a core; ${work}`,
    };
    yield level(
      "memory",
      seen.samples,
      "memory",
      5,
      ` MB; the app's own process ${fifths(seen.samples, "kernel").join(", ")}`,
    );
    yield level("open files", seen.samples, "files", 5);
    yield level("threads", seen.samples, "threads", 5, `; new since the second fifth: ${newThreads(seen.samples)}`);
    yield level("processes", seen.samples, "processes", 0);
  });

/** The number of the reply that a turn begins with, which tells it from all others. */
const firstReply = (index: number, round: number) => 50 * (round * SESSIONS + index);

class Run {
  /** The session of each pane. */
  private readonly shown: string[];
  private readonly seen = { lags: [] as number[], samples: [] as Sample[], inPanes: 0, switches: 0, cpu: 0 };
  private nextToShow = PANES;

  constructor(
    private readonly app: App,
    private readonly sessions: string[],
  ) {
    this.shown = sessions.slice(0, PANES);
  }

  async watch(rounds: number) {
    const memory = windowMemory(this.app.pid);
    let sampler: NodeJS.Timeout | undefined;
    const start = performance.now();
    this.seen.cpu = await windowLoad(this.app.pid, async () => {
      // One more round sees the last turns end. Samples are of the time in which all sixteen are at work.
      for (let round = 0; round <= rounds; round++) {
        if (round === 1) sampler = setInterval(() => this.sample(memory()), SAMPLE_MS).unref();
        if (round === rounds) clearInterval(sampler);
        for (const [index, session] of this.sessions.entries()) {
          const at = start + (round + index / SESSIONS) * ROUND_MS;
          await sleep(Math.max(0, at - performance.now()));
          // Against the timetable, so that a lag which builds up over many turns counts whole.
          if (round > 0) await this.seeEnd(session, round, firstReply(index, round - 1), at - ROUND_MS);
          if (round < rounds) await this.send(session, firstReply(index, round));
          if (round > 0 && (round * SESSIONS + index) % PROMPTS_TO_A_SWITCH === 0) await this.switchPane();
        }
      }
    });
    assert(this.seen.inPanes > 0, "no turn ended in a pane");
    return this.seen;
  }

  private async send(session: string, first: number) {
    const prompt = { text: `Stream from reply ${first} ${TURN_SECONDS}`, images: [], pastes: [], chips: [] };
    await command(this.app, "session_send", { session, prompt });
  }

  /** In the store and, if the session is in view, in its pane. */
  private async seeEnd(session: string, turn: number, first: number, began: number) {
    await until(`turn ${turn} of ${session} has ended`, async () => {
      const page = await command<Page>(this.app, "session_page", { session, before: null, limit: 0 });
      return page.session.turns === turn && page.session.state === "idle";
    });
    const pane = this.shown.indexOf(session);
    if (pane >= 0) {
      const isThere = () => this.app.page.evaluate(paneHolds, pane, `It began at ${first},`);
      await until(`pane ${pane} shows the end of turn ${turn}`, isThere);
      this.seen.inPanes++;
    }
    this.seen.lags.push(performance.now() - began - TURN_SECONDS * 1000);
  }

  private async switchPane() {
    const inTurn = () => this.sessions[this.nextToShow++ % SESSIONS] ?? "";
    const pane = this.seen.switches++ % PANES;
    let session = inTurn();
    while (this.shown.includes(session)) session = inTurn();
    await until(`${session} is in the sidebar`, () => this.app.page.evaluate(openInPane, pane, session));
    this.shown[pane] = session;
  }

  private sample(memory: number) {
    const own = windowProcesses(this.app.pid);
    const threadNames = own.flatMap(threadsOf).map((thread) => nameOf(Number(thread)) ?? "");
    this.seen.samples.push({
      memory: memory / MEGABYTE,
      kernel: memoryOf([this.app.pid]) / MEGABYTE,
      files: sum(own.map((pid) => openFilesOf(pid).length)),
      threads: threadNames.length,
      threadNames,
      processes: treeOf(this.app.pid).length,
    });
  }
}

/** Runs in the page. */
const paneHolds = (pane: number, words: string) =>
  document.querySelector(`[data-pane="${pane}"]`)?.textContent?.includes(words);

/** Runs in the page. At first the sidebar lists only some of a project's sessions, and is asked for the rest. */
function openInPane(pane: number, session: string): boolean {
  const row = document.querySelector<HTMLElement>(`[data-row="${session}"]`);
  if (!row) {
    const buttons = [...document.querySelectorAll<HTMLElement>("section button[data-row]")];
    buttons.find((button) => button.textContent === "Show more")?.click();
    return false;
  }
  document.querySelector(`[data-pane="${pane}"]`)?.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
  row.click();
  return true;
}

/** By another process, after the window was killed. Each turn ends in the hash of what its harness sent. */
async function readBack({ lab }: Desk, sessions: string[], rounds: number) {
  await lab.serve();
  const socket = await Socket.open(lab.url);
  const read = { bytes: 0, calls: 0 };
  for (const [index, session] of sessions.entries()) {
    const pages: Page[] = [];
    while (pages[0]?.more ?? true) {
      const before = pages[0]?.items[0]?.item.id ?? null;
      pages.unshift(await socket.call<Page>("session_page", { session, before, limit: 1000 }));
    }
    const [items, turns] = [pages.flatMap((page) => page.items), pages.flatMap((page) => page.turns)];
    assert(items.every(({ item }) => item.status === "completed"));
    for (let turn = 1; turn <= rounds; turn++) {
      assert.equal(turns.find(({ number }) => number === turn)?.status, "completed");
      const sent = items.filter(({ item }) => item.turn === turn && ["message", "tool"].includes(item.kind.type));
      const whole = sent.map(({ text }) => text).join("");
      const text = whole.slice(0, whole.lastIndexOf("\n\nThat was"));
      const hash = createHash("sha256").update(text).digest("hex").slice(0, 12);
      const ending = `It began at ${firstReply(index, turn - 1)}, and hashes to ${hash}.`;
      assert(whole.endsWith(ending), `turn ${turn} of ${session} is not as it was sent`);
      read.bytes += Buffer.byteLength(text);
      read.calls += sent.filter(({ item }) => item.kind.type === "tool").length;
    }
  }
  socket.close();
  return read;
}

const fifth = (samples: Sample[], of: Amount, index: number) =>
  median(samples.slice((samples.length * index) / 5, (samples.length * (index + 1)) / 5).map((sample) => sample[of]));

const fifths = (samples: Sample[], of: Amount) => [0, 1, 2, 3, 4].map((index) => Math.round(fifth(samples, of, index)));

function newThreads(samples: Sample[]): string {
  const names = [...(samples.at(-1)?.threadNames ?? [])];
  for (const old of samples[Math.floor(samples.length / 5)]?.threadNames ?? []) {
    if (names.includes(old)) names.splice(names.indexOf(old), 1);
  }
  return names.join(", ") || "none";
}

/** The first fifth is left for caches to fill. */
function level(what: string, samples: Sample[], of: Amount, percent: number, more = ""): Figure {
  return {
    name: `sixteen sessions: ${what}, growth from the second fifth of the time to the last`,
    value: 100 * (fifth(samples, of, 4) / fifth(samples, of, 1) - 1),
    unit: "%",
    target: ["≤", percent],
    basis: `medians of each fifth: ${fifths(samples, of).join(", ")}${more}`,
  };
}
