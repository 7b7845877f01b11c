// Moving among the sidebar's rows, in the order in which they are drawn.

import type { KeyboardEvent } from "react";
import { contentOf, openSession, usePanes } from "@/features/panes/store";
import type { SessionId } from "@/kernel";
import { arrowStep } from "@/lib/keys";

const rows = (selector = "[data-row]") => [...document.querySelectorAll<HTMLElement>(selector)];

function neighbourOf(row: HTMLElement, step: number): HTMLElement | undefined {
  const all = rows();
  return all[all.indexOf(row) + step];
}

/** For a row that is about to go. */
export const passFocusOn = (row: HTMLElement) => (neighbourOf(row, 1) ?? neighbourOf(row, -1))?.focus();

let moving: SessionId | null = null;

/** Pinning draws a row anew in another list. It takes the focus with it, by `takeFocusIfMoved`. */
export function carryFocus(session: SessionId) {
  moving = session;
}

export function takeFocusIfMoved(row: HTMLElement | null) {
  if (!row || row.dataset.row !== moving) return;
  moving = null;
  row.focus({ preventScroll: true });
}

export function moveByArrow(event: KeyboardEvent) {
  const step = arrowStep(event);
  if (!step || !(event.target instanceof HTMLElement) || !event.target.matches("[data-row]")) return;
  event.preventDefault();
  neighbourOf(event.target, step)?.focus();
}

export function focusRows() {
  (rows("[data-row][aria-current=true]")[0] ?? rows()[0])?.focus();
}

/** Opens the session below or above the focused pane's, going round at the ends. */
export function stepSession(step: 1 | -1) {
  const state = usePanes.getState();
  const all = rows("[data-row][data-cwd]");
  const index = all.findIndex((row) => row.dataset.row === contentOf(state, state.focused).session);
  const next = index < 0 ? all[0] : all.at((index + step) % all.length);
  if (!next?.dataset.row || !next.dataset.cwd) return;
  openSession(next.dataset.row, next.dataset.cwd);
  next.scrollIntoView({ block: "nearest" });
}
