import { beforeFrame } from "./frames";

/** An eighth of a spinner's turn. */
const STEP = 125;
/** WebKit paints the whole area around its changes once they are more than ten. */
const MOST_AT_ONCE = 6;

/**
 * Moves every endless animation in steps. With no GPU, each frame of one is painted again on the CPU,
 * and a few spinners would take half a core.
 */
export function stepEndlessAnimations() {
  const stepped = new Set<Animation>();

  function step() {
    const time = Math.round(performance.now() / STEP) * STEP;
    for (const animation of [...stepped].slice(0, MOST_AT_ONCE)) {
      stepped.delete(animation);
      if (animation.playState === "idle") {
        // WebKit would otherwise keep it, and its element, for good.
        animation.effect = null;
        animation.timeline = null;
        continue;
      }
      animation.currentTime = time;
      stepped.add(animation);
    }
    if (stepped.size > 0) setTimeout(beforeFrame, STEP, step);
  }

  addEventListener("animationstart", ({ target }) => {
    for (const animation of target instanceof Element ? target.getAnimations() : []) {
      if (animation.effect?.getTiming().iterations !== Number.POSITIVE_INFINITY) continue;
      animation.pause();
      if (stepped.size === 0) setTimeout(beforeFrame, STEP, step);
      stepped.add(animation);
    }
  });
}
