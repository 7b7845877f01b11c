import type { Grammar } from "./grammars";

/** `colour` is a class of `syntax.css`. */
export type Span = { text: string; colour: string | undefined };
export type HighlightJob = { id: number; code: string; grammar: Grammar };
export type HighlightResult = { id: number; lines: Span[][] };

/** Most code in a reply is shorter than this. It takes milliseconds, and is not worth a worker's 5 MB. */
const LONGEST_IN_PAGE = 3000;
/** An idle worker is ended, for its memory. */
const IDLE_LIFETIME = 60_000;
/** So is one that is silent for this long with work to do: some text makes a pattern backtrack without end. */
const PATIENCE = 5000;

const pending = new Map<number, (lines: Span[][]) => void>();
let worker: Worker | undefined;
let stopTimer: number | undefined;
let lastId = 0;

function stopWorker() {
  worker?.terminate();
  worker = undefined;
  for (const resolve of pending.values()) resolve([]);
  pending.clear();
}

function scheduleStop() {
  clearTimeout(stopTimer);
  stopTimer = setTimeout(stopWorker, pending.size === 0 ? IDLE_LIFETIME : PATIENCE);
}

function startWorker(): Worker {
  const started = new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
  started.onerror = stopWorker;
  started.onmessage = ({ data }: MessageEvent<HighlightResult>) => {
    pending.get(data.id)?.(data.lines);
    pending.delete(data.id);
    scheduleStop();
  };
  return started;
}

let latestInPage: Promise<Span[][]> = Promise.resolve([]);

/** One piece to a task, so that keys and frames come between them. */
function highlightInPage(code: string, grammar: Grammar): Promise<Span[][]> {
  latestInPage = latestInPage
    .then(() => new Promise((resolve) => setTimeout(resolve)))
    .then(async () => (await import("./spans")).spansOf(code, grammar))
    .catch(() => []);
  return latestInPage;
}

/** Long code is coloured off the main thread, so that typing never waits for it. A failure gives no lines. */
export const highlight = (code: string, grammar: Grammar) =>
  (code.length <= LONGEST_IN_PAGE ? highlightInPage : highlightInWorker)(code, grammar);

export function highlightInWorker(code: string, grammar: Grammar): Promise<Span[][]> {
  worker ??= startWorker();
  const id = ++lastId;
  worker.postMessage({ id, code, grammar } satisfies HighlightJob);
  return new Promise((resolve) => {
    pending.set(id, resolve);
    if (pending.size === 1) scheduleStop();
  });
}
