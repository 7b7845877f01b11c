import { addChip } from "@/features/composer/drafts";
import { focusedDraft } from "@/features/panel/owner";
import { baseName } from "@/lib/paths";

/** From 1, with both ends included. */
export interface Lines {
  first: number;
  last: number;
}

/** Adds a file, or a folder if its path ends with a slash, to the focused composer. */
export function mentionFile(path: string, lines?: Lines | null) {
  const named = /\s/.test(path) ? `@"${path}"` : `@${path}`;
  const range = lines && (lines.first === lines.last ? `${lines.first}` : `${lines.first}-${lines.last}`);
  addChip(focusedDraft(), {
    text: range ? `${named} (lines ${range})` : named,
    label: range ? `${baseName(path)}:${range}` : baseName(path),
    source: { type: "file", path },
  });
}
