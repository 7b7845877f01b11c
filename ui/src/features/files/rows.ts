import type { FolderEntries } from "@/kernel";

export interface Row {
  kind: "folder" | "file" | "emptyFolder" | "unlisted" | "unreadable";
  /** The folder that holds it: empty for the project, and otherwise ending in a slash. */
  parent: string;
  name: string;
  depth: number;
}

export const pathOf = ({ kind, parent, name }: Row) => `${parent}${name}${kind === "folder" ? "/" : ""}`;

/** The tree as a flat list. `listings` has the open folders: null for one that cannot be read. */
export function flatten(listings: Map<string, FolderEntries | null | undefined>): Row[] {
  const rows: Row[] = [];
  function add(parent: string, depth: number) {
    const listing = listings.get(parent);
    const note = (kind: Row["kind"]) => rows.push({ kind, parent, name: "\0", depth });
    if (listing === null) note("unreadable");
    if (!listing) return;
    for (const name of listing.folders) {
      rows.push({ kind: "folder", parent, name, depth });
      add(`${parent}${name}/`, depth + 1);
    }
    for (const name of listing.files) rows.push({ kind: "file", parent, name, depth });
    if (!listing.complete) note("unlisted");
    else if (listing.folders.length + listing.files.length === 0) note("emptyFolder");
  }
  add("", 0);
  return rows;
}
