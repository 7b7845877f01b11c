/** A hidden page has no frames, but must still keep up. */
const LONGEST_WAIT = 250;
/** Streamed text needs no more than about 30 drawings a second, and the frames between are left to typing. */
const SHORTEST_REST = 25;

const queued = new Set<() => void>();
let frame = 0;
let timer = 0;
let lastRun = 0;

function run() {
  cancelAnimationFrame(frame);
  clearTimeout(timer);
  lastRun = performance.now();
  const tasks = [...queued];
  queued.clear();
  for (const task of tasks) task();
}

function awaitFrame() {
  frame = requestAnimationFrame(() => (performance.now() - lastRun < SHORTEST_REST ? awaitFrame() : run()));
}

/**
 * Runs a task once before a coming frame, together with all others, however often it is asked for. A page that
 * draws slowly then does more at a time, and never falls behind.
 */
export function beforeFrame(task: () => void) {
  if (queued.size === 0) {
    awaitFrame();
    timer = setTimeout(run, LONGEST_WAIT);
  }
  queued.add(task);
}

/** Marks the end of the next frame for profilers and benchmarks, the first time that it is called with this name. */
export function markFirstFrame(name: string) {
  if (performance.getEntriesByName(name).length > 0) return;
  requestAnimationFrame(() => setTimeout(() => performance.mark(name)));
}
