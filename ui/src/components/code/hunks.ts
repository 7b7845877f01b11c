export interface DiffLine {
  kind: "added" | "removed" | "context" | "gap";
  text: string;
  /** In the old file for a removed line, otherwise in the new. Unknown in a hunk that starts with a bare `@@`. */
  number: number | null;
}

/** Reads unified hunks that have no file header. A gap stands between two hunks. */
export function parseHunks(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let next: { old: number; new: number } | null = null;
  for (const line of diff ? diff.replace(/\r?\n$/, "").split(/\r?\n/) : []) {
    const text = line.slice(1);
    if (line.startsWith("@@")) {
      const start = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
      next = start && { old: Number(start[1]), new: Number(start[2]) };
      if (lines.length > 0) lines.push({ kind: "gap", text: "", number: null });
    } else if (line.startsWith("+")) {
      lines.push({ kind: "added", text, number: next && next.new++ });
    } else if (line.startsWith("-")) {
      lines.push({ kind: "removed", text, number: next && next.old++ });
    } else if (!line.startsWith("\\")) {
      if (next) next.old++;
      lines.push({ kind: "context", text, number: next && next.new++ });
    }
  }
  return lines;
}
