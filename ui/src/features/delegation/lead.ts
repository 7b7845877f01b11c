import { withTrust } from "@/features/projects/trust";
import type { Session, SessionConfig } from "@/kernel";

/** The session that gets a delegate or a team. In a new pane it is made only when it is needed. */
export interface Lead {
  session: Session | undefined;
  cwd: string | null;
  config: SessionConfig;
  /** False means that the user called it off. */
  withSession(work: (session: Session) => Promise<unknown>): Promise<boolean>;
}

export const leadOf = (session: Session): Lead => ({
  session,
  cwd: session.cwd,
  config: session.config,
  withSession: (work) => withTrust(session.cwd, () => work(session)),
});
