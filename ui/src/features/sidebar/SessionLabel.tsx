import type { ReactNode } from "react";
import { SessionMark, SessionState, useTitle } from "@/features/session/SessionState";
import { useLocale } from "@/i18n";
import { formatAge } from "@/i18n/format";
import type { Session } from "@/kernel";
import { baseName } from "@/lib/paths";

interface SessionLabelProps {
  session: Session;
  at?: number;
  /** In place of the plain title. */
  title?: ReactNode;
  children?: ReactNode;
}

/** The inside of a session's row in a list that spans projects. */
export function SessionLabel({ session, at = session.updated_at, title, children }: SessionLabelProps) {
  const plainTitle = useTitle(session);
  return (
    <>
      <SessionMark session={session} />
      <span className="truncate">{title ?? plainTitle}</span>
      <SessionState session={session} />
      {children}
      <span className="ml-auto max-w-36 shrink-0 truncate pl-2 text-faint text-small">{baseName(session.cwd)}</span>
      <span className="min-w-7 shrink-0 text-right text-faint text-small tabular-nums">
        {formatAge(Date.now() - at, useLocale())}
      </span>
    </>
  );
}
