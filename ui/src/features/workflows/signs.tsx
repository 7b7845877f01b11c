// How kinds of step, and the states of steps and runs, look.

import clsx from "clsx";
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleSlash,
  CircleX,
  Hand,
  Hourglass,
  type LucideIcon,
  MessageSquareText,
  Redo2,
  ScanEye,
  ShieldCheck,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { Spinner } from "@/components/Status";
import { useLocale, useStrings } from "@/i18n";
import { formatDuration } from "@/i18n/format";
import type { WorkflowStepKind } from "@/kernel";
import { useNow } from "@/lib/useNow";
import type { Standing } from "./standing";
import { strings } from "./strings";

export const KIND_ICONS: Record<WorkflowStepKind, LucideIcon> = {
  prompt: MessageSquareText,
  command: SquareTerminal,
  gate: ShieldCheck,
  review: ScanEye,
  pause: Hand,
};

/** With no icon, it spins. */
export const LOOKS: Record<Standing, { icon: LucideIcon | null; text: string; fill: string; border?: string }> = {
  pending: { icon: CircleDashed, text: "text-faint", fill: "bg-line-strong" },
  running: { icon: null, text: "text-link", fill: "bg-link", border: "border-link/50 ring-3 ring-link/15" },
  fixing: { icon: Wrench, text: "text-link", fill: "bg-link", border: "border-link/50 ring-3 ring-link/15" },
  waiting: {
    icon: Hourglass,
    text: "text-warning",
    fill: "bg-warning",
    border: "border-warning/60 ring-3 ring-warning/15",
  },
  interrupted: { icon: CirclePause, text: "text-warning", fill: "bg-warning" },
  passed: { icon: CircleCheck, text: "text-success", fill: "bg-success" },
  skipped: { icon: Redo2, text: "text-faint", fill: "bg-success/40" },
  failed: { icon: CircleX, text: "text-danger", fill: "bg-danger", border: "border-danger/50 ring-3 ring-danger/15" },
  tolerated: { icon: CircleAlert, text: "text-soft", fill: "bg-success/40" },
  cancelled: { icon: CircleSlash, text: "text-faint", fill: "bg-line" },
  blocked: { icon: CircleSlash, text: "text-faint", fill: "bg-line" },
};

/** A run's statuses are among a step's. */
export function StandingSign({ standing, className }: { standing: Standing; className?: string }) {
  const t = useStrings(strings);
  const { icon: Icon, text } = LOOKS[standing];
  return (
    <span className={clsx("flex min-w-0 items-center gap-1", text, className)}>
      {Icon ? <Icon className="size-3.5" /> : <Spinner />}
      <span className="truncate">{t.standings[standing]}</span>
    </span>
  );
}

/** With no end, it counts on. */
export function Elapsed({ from, to }: { from: number; to: number | null }) {
  const locale = useLocale();
  return to === null ? (
    <Counting from={from} />
  ) : to - from < 500 ? (
    `<${formatDuration(1000, locale)}`
  ) : (
    formatDuration(to - from, locale)
  );
}

const Counting = ({ from }: { from: number }) => formatDuration(useNow(1000) - from, useLocale());
