import { CircleAlert, CirclePause } from "lucide-react";
import { Badge, Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import type { Session } from "@/kernel";
import { strings } from "./strings";

export function useTitle(session: Session): string {
  const t = useStrings(strings);
  return session.title || t.untitled;
}

/** A small sign of how a session stands. One that is simply idle has none. */
export function SessionState({ session }: { session: Session }) {
  const t = useStrings(strings);
  if (session.state === "waiting") return <Badge tone="waiting">{t.waiting}</Badge>;
  if (session.state === "running") return <Spinner label={t.running} />;
  switch (session.last_status) {
    case "failed":
      return <CircleAlert role="img" aria-label={t.failed} className="size-3.5 text-danger" />;
    case "interrupted":
      return <CirclePause role="img" aria-label={t.interrupted} className="size-3.5 text-warning" />;
    default:
      return null;
  }
}
