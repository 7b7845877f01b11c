import type { Content, Range } from "./content";

export interface Snapshot {
  content: Content;
  selection: Range;
}

const MOST_STEPS = 100;

/** The editor's own undo: a text field's knows nothing of chips, and is lost whenever a script sets its value. */
export class UndoStack {
  private past: Snapshot[] = [];
  private future: Snapshot[] = [];
  private run: string | null = null;

  /** Notes the state before an edit. Edits that name the same `run` one after another are undone together. */
  record(before: Snapshot, run: string | null) {
    if (run === null || run !== this.run) this.past = [...this.past.slice(1 - MOST_STEPS), before];
    this.run = run;
    this.future = [];
  }

  endRun() {
    this.run = null;
  }

  step(direction: "undo" | "redo", now: Snapshot): Snapshot | undefined {
    const [from, to] = direction === "undo" ? [this.past, this.future] : [this.future, this.past];
    const snapshot = from.pop();
    if (snapshot) to.push(now);
    this.run = null;
    return snapshot;
  }
}
