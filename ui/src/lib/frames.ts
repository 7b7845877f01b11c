/** A hidden page has no frames, but must still keep up. */
const LONGEST_WAIT = 250;
/** Streamed text needs no more than about 30 drawings a second, and the frames between are left to typing. */
const SHORTEST_REST = 25;

const queued = new Set<() => void>();
let tasksPerFrame = Number.POSITIVE_INFINITY;
let frame = 0;
let timer = 0;
let lastRun = 0;

function run(count: number) {
  cancelAnimationFrame(frame);
  clearTimeout(timer);
  lastRun = performance.now();
  const tasks = [...queued].slice(0, count);
  for (const task of tasks) queued.delete(task);
  if (queued.size > 0) schedule();
  for (const task of tasks) task();
}

function awaitFrame() {
  frame = requestAnimationFrame(() =>
    performance.now() - lastRun < SHORTEST_REST ? awaitFrame() : run(tasksPerFrame),
  );
}

function schedule() {
  awaitFrame();
  timer = setTimeout(run, LONGEST_WAIT, Number.POSITIVE_INFINITY);
}

/**
 * Runs a task once before a coming frame, however often it is asked for. A page that draws slowly then does more at
 * a time, and never falls behind.
 */
export function beforeFrame(task: () => void) {
  if (queued.size === 0) schedule();
  queued.add(task);
}

/** Gives each task a frame of its own, so that a key never waits for more than one pane to be painted. */
export function takeTurns() {
  tasksPerFrame = 1;
}
