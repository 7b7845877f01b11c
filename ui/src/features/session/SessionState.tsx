import { CircleAlert, CirclePause, Workflow } from "lucide-react";
import { Badge, Spinner } from "@/components/Status";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import type { Session } from "@/kernel";
import { strings } from "./strings";

export function useTitle(session: Session): string {
  const t = useStrings(strings);
  return session.title || t.untitled;
}

/** Whose session it is: a harness's, or a workflow's. */
export function SessionMark({ session }: { session: Session }) {
  const name = useHarnessName(session.config.harness);
  if (!session.workflow) return <Monogram name={name} />;
  return (
    <span aria-hidden className="grid size-4.5 shrink-0 place-items-center rounded-[5px] bg-selected text-soft">
      <Workflow className="size-3" />
    </span>
  );
}

/** A small sign of how a session stands. One that is simply idle has none. */
export function SessionState({ session }: { session: Session }) {
  const t = useStrings(strings);
  if (session.state === "waiting") return <Badge tone="waiting">{t.waiting}</Badge>;
  if (session.state === "running" || session.workflow?.status === "running") return <Spinner label={t.running} />;
  switch (session.workflow?.status ?? session.last_status) {
    case "failed":
      return <CircleAlert role="img" aria-label={t.failed} className="size-3.5 text-danger" />;
    case "interrupted":
      return <CirclePause role="img" aria-label={t.interrupted} className="size-3.5 text-warning" />;
    default:
      return null;
  }
}
