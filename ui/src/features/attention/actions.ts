import { ArrowRightToLine, CheckCheck, Inbox } from "lucide-react";
import { showOverlay } from "@/features/palette/overlays";
import { focusedSession } from "@/features/panes/shown";
import { openSession } from "@/features/panes/store";
import type { Locale } from "@/i18n";
import { commands, type Session, type SessionId } from "@/kernel";
import type { Action } from "@/lib/actions";
import { strings } from "./strings";

const PAGE = 200;

export const showAttention = async () => showOverlay("attention.show", (await import("./Attention")).Attention);

async function everyInNeed(before: SessionId | null = null): Promise<Session[]> {
  const page = await commands.sessionList("attention", null, before, PAGE);
  return page.length < PAGE ? page : [...page, ...(await everyInNeed(page.at(-1)?.id))];
}

export async function markAllRead() {
  for (const { id, unread } of await everyInNeed()) if (unread) await commands.sessionMark(id, "unread", false);
}

/** Requests come first, since they hold up work. With nothing to go to, the list says so. */
async function goToNext() {
  const all = (await everyInNeed()).toSorted((a, b) => Number(b.state === "waiting") - Number(a.state === "waiting"));
  const next = all[(all.findIndex(({ id }) => id === focusedSession()?.id) + 1) % all.length];
  if (next) openSession(next.id, next.cwd);
  else await showAttention();
}

const says = (key: "showAttention" | "next" | "readAll") => (locale: Locale) => strings[locale][key];

export const actions: Action[] = [
  { id: "attention.show", label: says("showAttention"), icon: Inbox, keys: "Mod+Shift+A", run: showAttention },
  { id: "attention.next", label: says("next"), icon: ArrowRightToLine, keys: "Mod+Alt+N", run: goToNext },
  { id: "attention.read_all", label: says("readAll"), icon: CheckCheck, run: markAllRead },
];
