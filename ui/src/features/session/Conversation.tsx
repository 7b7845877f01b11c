import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ErrorNote } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Composer } from "@/features/composer/Composer";
import type { PaneId } from "@/features/panes/layout";
import { usePanes } from "@/features/panes/store";
import { withTrust } from "@/features/projects/TrustDialog";
import { QueueTray } from "@/features/queue/QueueTray";
import { Requests } from "@/features/requests/Requests";
import { askTimeline } from "@/features/timeline/reveal";
import { Timeline } from "@/features/timeline/Timeline";
import { commands, type ReinsError, type Session } from "@/kernel";

interface ConversationProps {
  pane: PaneId;
  session: Session;
  /** Why the session is not being followed just now. */
  error: ReinsError | null;
}

export function Conversation({ pane, session, error }: ConversationProps) {
  return (
    <>
      <ErrorBoundary>
        <Timeline />
      </ErrorBoundary>
      {/* A lost connection has its own banner. */}
      {error && error.code !== "disconnected" && <ErrorNote error={error} className="column pb-2" />}
      <ErrorBoundary>
        <Dock pane={pane} session={session} />
      </ErrorBoundary>
    </>
  );
}

/** What the user acts with, at the foot of the pane: any request that waits, and the composer. */
function Dock({ pane, session }: { pane: PaneId; session: Session }) {
  const { id, cwd } = session;
  const focused = usePanes((state) => state.focused === pane);
  return (
    <div className="column flex max-h-[calc(100%-48px)] shrink-0 flex-col gap-2 @max-xl:px-2 pb-2 @xl:pb-4 short:overflow-y-auto">
      <Requests focused={focused} />
      <QueueTray session={id} cwd={cwd} />
      <Composer
        draft={id}
        cwd={cwd}
        config={session.config}
        focused={focused}
        session={session}
        onConfigure={(config) => commands.sessionConfigure(id, config).catch(toastError)}
        onSend={(prompt) => {
          askTimeline(id, { type: "end" });
          return withTrust(cwd, () => commands.sessionSend(id, prompt));
        }}
      />
    </div>
  );
}
