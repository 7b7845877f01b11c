/** Runs `work` at once, and then at most once in each `pause`. The last call is never lost. */
export function throttle(work: () => void, pause: number): () => void {
  let state: "ready" | "resting" | "due" = "ready";
  function run() {
    state = "resting";
    setTimeout(() => {
      if (state === "due") run();
      else state = "ready";
    }, pause);
    work();
  }
  return () => {
    if (state === "ready") run();
    else state = "due";
  };
}
