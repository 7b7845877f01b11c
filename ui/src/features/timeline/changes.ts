// What tool calls did to files.

import { commands, type FileChange, type Item, type SessionId, type ToolCall } from "@/kernel";

/** A turn that began before the window is read back through at most this many pages. */
const MOST_PAGES = 20;
const PAGE = 250;

export type ChangedFile = Pick<FileChange, "path" | "kind" | "added" | "removed"> & { line?: number };

export const appliedChanges = (items: Item[]): FileChange[] =>
  items.flatMap(({ kind, status }) => (kind.type === "tool" && status === "completed" ? kind.call.changes : []));

/** The first line that a diff changes, as numbered in the new file. */
export function firstChangedLine(diff: string): number | undefined {
  const [, start, context = ""] = /^@@ -[\d,]+ \+(\d+).*\n((?: .*\n){0,50})/.exec(diff) ?? [];
  return start ? Math.max(1, Number(start) + context.split("\n").length - 1) : undefined;
}

/** The one file that a call reads or edits, if it is still there to open. */
export function fileOf({ action, target, changes }: ToolCall): { path: string; line?: number } | null {
  const [change, another] = changes;
  if (action === "command" || another || change?.kind === "delete") return null;
  if (change) return { path: change.path, line: firstChangedLine(change.diff) };
  return target && (action === "read" || action === "edit") ? { path: target } : null;
}

/** One entry for each file, with the lines of all its changes added up. */
export function changedFiles(changes: FileChange[]): ChangedFile[] {
  const files = new Map<string, ChangedFile>();
  for (const { path, kind, added, removed, diff } of changes) {
    const earlier = files.get(path);
    files.set(path, {
      path,
      kind: kind === "update" && earlier?.kind === "add" ? "add" : kind,
      added: added + (earlier?.added ?? 0),
      removed: removed + (earlier?.removed ?? 0),
      line: firstChangedLine(diff),
    });
  }
  return [...files.values()];
}

/** The files that a turn changed, up to its item `last`. Of a turn too long to read back, nothing is claimed. */
export async function readChangedFiles(session: SessionId, turn: number, last: number): Promise<ChangedFile[]> {
  let changes: FileChange[] = [];
  for (let pages = 0, before = last + 1; pages < MOST_PAGES; pages++) {
    const page = await commands.sessionPage(session, before, PAGE);
    const items = page.items.map(({ item }) => item);
    changes = [...appliedChanges(items.filter((item) => item.turn === turn)), ...changes];
    if (!page.more || items[0]?.turn !== turn) return changedFiles(changes);
    before = items[0].id;
  }
  return [];
}
