import { Bot, Clock, Folder, GitBranch, ListOrdered, type LucideIcon, MessagesSquare } from "lucide-react";
import { useEffect } from "react";
import { createPortal } from "react-dom";
import { create } from "zustand";
import { useHarnessName } from "@/features/harnesses/queries";
import { useTitle } from "@/features/session/SessionState";
import { useSettingsPage } from "@/features/settings/page";
import { useLocale, useStrings } from "@/i18n";
import type { Session } from "@/kernel";
import { projectOf } from "@/lib/project";
import { strings } from "./strings";

const PAUSE = 500;

const useHover = create<{ session: Session; row: DOMRect } | null>(() => null);
let timer: number | undefined;

export function hideCard() {
  clearTimeout(timer);
  useHover.setState(null, true);
}

export function showCardSoon(session: Session, row: HTMLElement) {
  clearTimeout(timer);
  const show = () => row.isConnected && useHover.setState({ session, row: row.getBoundingClientRect() }, true);
  timer = setTimeout(show, PAUSE);
}

export function HoverCard() {
  const hover = useHover();
  // The settings cover the row, which then never hears the pointer leave.
  useEffect(() => useSettingsPage.subscribe(hideCard), []);
  return hover && createPortal(<Card {...hover} />, document.body);
}

function Card({ session, row }: { session: Session; row: DOMRect }) {
  const t = useStrings(strings);
  const { config, worktree, turns, context, queued, updated_at } = session;
  const time = new Intl.DateTimeFormat(useLocale(), { dateStyle: "medium", timeStyle: "short" }).format(updated_at);
  const used = context?.window ? t.contextUsed(Math.round((100 * context.used) / context.window)) : null;
  const place = row.top < innerHeight / 2 ? { top: row.top } : { bottom: innerHeight - row.bottom };
  return (
    <div
      role="tooltip"
      style={{ left: row.right + 12, ...place }}
      className="floating pointer-events-none fixed z-40 flex w-72 flex-col gap-1.5 p-3"
    >
      <p className="mb-0.5 line-clamp-3 font-medium wrap-anywhere">{useTitle(session)}</p>
      <Fact icon={Folder} parts={[projectOf(session)]} />
      {worktree && <Fact icon={GitBranch} parts={[worktree.branch]} />}
      <Fact icon={Bot} parts={[useHarnessName(config.harness), config.model]} />
      <Fact icon={MessagesSquare} parts={[t.turns(turns), used]} />
      {queued > 0 && <Fact icon={ListOrdered} parts={[t.queued(queued)]} />}
      <Fact icon={Clock} parts={[time]} />
    </div>
  );
}

function Fact({ icon: Icon, parts }: { icon: LucideIcon; parts: (string | null)[] }) {
  return (
    <p className="flex gap-2 text-small text-soft">
      <Icon className="mt-0.5 size-3.5 text-faint" />
      <span className="line-clamp-3 wrap-anywhere">{parts.filter(Boolean).join(" · ")}</span>
    </p>
  );
}
