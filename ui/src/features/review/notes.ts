// What a reviewer has kept and written. It outlasts the tab, and Reins.

import { create } from "zustand";
import type { ReviewFile } from "@/kernel";
import { isRecord } from "@/lib/values";
import { keepViewState } from "@/lib/viewState";

export type Side = "old" | "new";

/** Lines count from 0, and both ends are included. */
export interface Lines {
  side: Side;
  first: number;
  last: number;
}

export interface Comment {
  id: string;
  path: string;
  /** None for a comment on the whole file. */
  lines: Lines | null;
  /** The nearest hunk, and where it began then. The comment moves with it. */
  anchor: { hunk: string; at: number } | null;
  /** The lines as they were. Those of a private file are here only if the user asked. */
  quote: string | null;
}

export interface Notes {
  /** The ids of hunks, and of files that have none. */
  kept: string[];
  comments: Comment[];
  /** By comment. They are apart, so that typing lays nothing out again. */
  texts: Record<string, string>;
}

interface Saved {
  split: boolean;
  list: boolean;
  owners: Record<string, Notes>;
}

/** All this is read at every launch, so marks are not kept without end. */
const MOST_KEPT = 10_000;
const MOST_OWNERS_WITH_MARKS = 10;
const BLANK: Notes = { kept: [], comments: [], texts: {} };

export const useSaved = create<Saved>(() => ({ split: false, list: true, owners: {} }));

const isNotes = (notes: unknown) =>
  isRecord(notes) && Array.isArray(notes.kept) && Array.isArray(notes.comments) && isRecord(notes.texts);

const isSaved = (saved: unknown): saved is Saved =>
  isRecord(saved) && isRecord(saved.owners) && Object.values(saved.owners).every(isNotes);

let loading: Promise<void> | undefined;

export function loadNotes(): Promise<void> {
  loading ??= keepViewState("review", useSaved, isSaved, { shared: true }).catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

export function forgetNotes(sessions: string[]) {
  const owners = Object.entries(useSaved.getState().owners).filter(([owner]) => !sessions.includes(owner));
  useSaved.setState({ owners: Object.fromEntries(owners) });
}

export const notesOf = (owner: string) => useSaved.getState().owners[owner] ?? BLANK;

export const useNotes = <T>(owner: string, select: (notes: Notes) => T) =>
  useSaved(({ owners }) => select(owners[owner] ?? BLANK));

export function changeNotes(owner: string, change: (notes: Notes) => Partial<Notes>) {
  const { [owner]: before = BLANK, ...others } = useSaved.getState().owners;
  const recent = Object.entries(others).filter(
    ([, { comments }], index, all) => comments.length > 0 || index > all.length - MOST_OWNERS_WITH_MARKS,
  );
  useSaved.setState({ owners: { ...Object.fromEntries(recent), [owner]: { ...before, ...change(before) } } });
}

export function setKept(owner: string, ids: string[], on: boolean) {
  const named = new Set(ids);
  changeNotes(owner, ({ kept }) => ({
    kept: [...kept.filter((id) => !named.has(id)), ...(on ? ids : [])].slice(-MOST_KEPT),
  }));
}

export const removeComment = (owner: string, id: string) =>
  changeNotes(owner, ({ comments, texts: { [id]: _, ...texts } }) => ({
    comments: comments.filter((comment) => comment.id !== id),
    texts,
  }));

/** Where its lines are in this file now, if the hunk beside them is still there. */
export function placeOf({ lines, anchor }: Comment, file: ReviewFile | undefined): Lines | null {
  const start = file?.hunks.find(({ id }) => id === anchor?.hunk)?.edits[0];
  if (!lines || !anchor || !start) return null;
  const moved = start[lines.side] - anchor.at;
  return { side: lines.side, first: lines.first + moved, last: lines.last + moved };
}
