/** A hidden page has no frames, but must still keep up. */
const LONGEST_WAIT = 250;
/** Streamed text needs no more than about 30 drawings a second, and the time between is left to typing. */
const SHORTEST_REST = 16;
/** On a slow or busy machine, the rest is this many times as long as the drawing took. */
const REST_PER_WORK = 2;

const queued = new Set<() => void>();
let tasksPerFrame = Number.POSITIVE_INFINITY;
/** A frame is awaited, or the rest after one. */
let busy = false;

function awaitFrame() {
  busy = queued.size > 0;
  if (!busy) return;
  const frame = requestAnimationFrame(() => run(tasksPerFrame));
  const timer = setTimeout(run, LONGEST_WAIT, Number.POSITIVE_INFINITY);

  function run(count: number) {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
    const start = performance.now();
    const rest = () => Math.max(SHORTEST_REST, Math.min(LONGEST_WAIT, REST_PER_WORK * (performance.now() - start)));
    // The outer timer fires once the frame has been painted.
    setTimeout(() => setTimeout(awaitFrame, rest()));
    for (const task of [...queued].slice(0, count)) {
      queued.delete(task);
      task();
    }
  }
}

/**
 * Runs a task once before a coming frame, however often it is asked for. A page that draws slowly then does more at
 * a time, and never falls behind.
 */
export function beforeFrame(task: () => void) {
  queued.add(task);
  if (!busy) awaitFrame();
}

/** Gives each task a frame of its own, so that a key never waits for more than one pane to be painted. */
export function takeTurns() {
  tasksPerFrame = 1;
}
