import { lazy, Suspense } from "react";
import { useStore } from "zustand";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Composer } from "@/features/composer/Composer";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import type { PaneId } from "@/features/panes/layout";
import { PaneHeader } from "@/features/panes/PaneHeader";
import { usePanes } from "@/features/panes/store";
import { withTrust } from "@/features/projects/TrustDialog";
import { commands, type Session, type SessionId } from "@/kernel";
import { baseName } from "@/lib/paths";
import { LiveContext, useLiveSession, useLog } from "./live";
import { SessionState, useTitle } from "./SessionState";

// These bring Markdown and the virtual list, which the composer need not wait for.
const Timeline = lazy(async () => ({ default: (await import("@/features/timeline/Timeline")).Timeline }));
const Requests = lazy(async () => ({ default: (await import("@/features/requests/Requests")).Requests }));

export function SessionView({ pane, id }: { pane: PaneId; id: SessionId }) {
  const live = useLiveSession(id);
  const session = useStore(live.store, (state) => state.log?.session);
  const error = useStore(live.store, (state) => state.error);

  return (
    <>
      <PaneHeader pane={pane}>{session && <Title session={session} />}</PaneHeader>
      {!session && (error ? <ErrorNote error={error} className="m-auto p-4" /> : <Loading className="m-auto" />)}
      {session && (
        <LiveContext value={live}>
          <ErrorBoundary>
            <Suspense fallback={<Loading className="m-auto" />}>
              <Timeline />
            </Suspense>
          </ErrorBoundary>
          {/* A lost connection has its own banner. */}
          {error && error.code !== "disconnected" && <ErrorNote error={error} className="column pb-2" />}
          <ErrorBoundary>
            <Dock pane={pane} session={session} />
          </ErrorBoundary>
        </LiveContext>
      )}
    </>
  );
}

function Title({ session }: { session: Session }) {
  return (
    <>
      <Monogram name={useHarnessName(session.config.harness)} />
      <h2 className="truncate font-medium">{useTitle(session)}</h2>
      <span className="@max-xl:hidden max-w-40 shrink-0 truncate text-caption text-faint">{baseName(session.cwd)}</span>
      <SessionState session={session} />
    </>
  );
}

/** What the user acts with, at the foot of the pane: any request that waits, and the composer. */
function Dock({ pane, session }: { pane: PaneId; session: Session }) {
  const { id, cwd } = session;
  const focused = usePanes((state) => state.focused === pane);
  const asked = useLog((log) => log.requests.length > 0);
  return (
    <div className="column flex max-h-[calc(100%-48px)] shrink-0 flex-col gap-2 @max-xl:px-2 pb-2 @xl:pb-4">
      <Suspense>{asked && <Requests focused={focused} />}</Suspense>
      <Composer
        draft={id}
        cwd={cwd}
        config={session.config}
        focused={focused}
        session={session}
        onConfigure={(config) => commands.sessionConfigure(id, config).catch(toastError)}
        onSend={(prompt) => withTrust(cwd, () => commands.sessionSend(id, prompt))}
      />
    </div>
  );
}
