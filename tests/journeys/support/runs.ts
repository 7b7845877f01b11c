import type { Locator } from "playwright-core";
import { expect } from "vitest";

/** Expects something of how the steps in a run's graph stand, layer by layer, and waits until it holds. */
export const stepsOf = (pane: Locator) =>
  expect.poll(() => pane.locator("[data-task]").evaluateAll((all) => all.map((one) => one.getAttribute("data-state"))));
