import clsx from "clsx";
import { type LucideIcon, Shield, ShieldAlert, ShieldCheck, ShieldEllipsis, ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import { Segments } from "@/features/usage/Segments";
import { useStrings } from "@/i18n";
import type { Check, GateMode, GateState, Verdict } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { labels, MODES } from "./actions";
import { strings } from "./strings";

const LOOKS: Record<Verdict, { icon: LucideIcon; colour: string }> = {
  unverified: { icon: Shield, colour: "text-faint" },
  running: { icon: ShieldEllipsis, colour: "text-soft" },
  passed: { icon: ShieldCheck, colour: "text-success" },
  failed: { icon: ShieldX, colour: "text-danger" },
  stale: { icon: ShieldAlert, colour: "text-warning" },
  cancelled: { icon: ShieldAlert, colour: "text-faint" },
  interrupted: { icon: ShieldAlert, colour: "text-warning" },
};

export function VerdictIcon({ verdict }: { verdict: Verdict }) {
  const { icon: Icon, colour } = LOOKS[verdict];
  return <Icon className={clsx("size-3.5", colour)} />;
}

export function nameOf(check: Check, t: typeof strings.en) {
  if (check.type === "command") return revealHidden(check.command);
  return check.type === "attest" ? revealHidden(check.statement) : t.builtIn[check.type];
}

export const STANDING_LOOKS = { open: "passed", reviewing: "running", shut: "stale" } as const;

export function planStanding({ plan_review }: GateState): keyof typeof STANDING_LOOKS {
  const status = plan_review?.result.status;
  return status === "passed" ? "open" : status === "running" ? "reviewing" : "shut";
}

export const digits = (text: string) => text.normalize("NFKC").replace(/\D/g, "").slice(0, 6);
/** With the commas of `{a,b}` left alone. */
export const globsIn = (text: string) => text.split(/[,，](?![^{]*})/).flatMap((glob) => glob.trim() || []);

export const Row = ({ label, children }: { label: string; children: ReactNode }) => (
  <div className="flex min-h-12 items-center justify-between gap-3 text-caption">
    {label}
    {children}
  </div>
);

export function ModeChoice({ value, onChange }: { value: GateMode; onChange(mode: GateMode): void }) {
  const t = useStrings(strings);
  const { modes } = useStrings(labels);
  const choices = MODES.map((mode) => ({ value: mode, label: modes[mode] }));
  return <Segments label={t.mode} choices={choices} value={value} onChange={onChange} />;
}
