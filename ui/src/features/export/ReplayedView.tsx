import { Info, TextSearch, TriangleAlert } from "lucide-react";
import { lazy, Suspense, useEffect, useState } from "react";
import { useStore } from "zustand";
import { Button, IconButton } from "@/components/Button";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { WindowButtons } from "@/components/WindowButtons";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import { LiveContext, useLiveSession } from "@/features/session/live";
import { TeamCockpit } from "@/features/team/late";
import { askTimeline, revealItem } from "@/features/timeline/reveal";
import { Timeline } from "@/features/timeline/Timeline";
import { Segments } from "@/features/usage/Segments";
import { WorkflowRunView } from "@/features/workflows/late";
import { useStrings } from "@/i18n";
import type { ReplayedSession } from "@/kernel";
import { strings } from "./strings";

const Trajectory = lazy(async () => ({ default: (await import("@/features/trajectory/Trajectory")).Trajectory }));

const VIEWS = ["chat", "trajectory"] as const;

interface ReplayedViewProps {
  session: ReplayedSession;
  /** How many the whole export has. */
  problems: number;
  onProblems(): void;
}

/** One session of an opened export: its chat or its trajectory, and nothing to act with. */
export function ReplayedView({ session: { id, title, harness, unfinished }, problems, onProblems }: ReplayedViewProps) {
  const t = useStrings(strings);
  const [view, setView] = useState<(typeof VIEWS)[number]>("chat");
  const live = useLiveSession(id);
  const session = useStore(live.store, (state) => state.log?.session);
  const error = useStore(live.store, (state) => state.error);
  // It is read from its start, unlike a session that is still going.
  useEffect(() => askTimeline(id, { type: "start" }), [id]);

  function reveal(item: number) {
    revealItem(id, item);
    setView("chat");
  }

  function body() {
    if (!session) return error ? <ErrorNote error={error} className="m-auto p-4" /> : <Loading className="m-auto" />;
    if (session.workflow && view === "chat") return <WorkflowRunView pane={null} />;
    return view === "chat" ? <Timeline /> : <Trajectory session={id} onReveal={reveal} />;
  }

  return (
    <LiveContext value={live}>
      <div data-tauri-drag-region className="flex h-12 shrink-0 items-center gap-2 pr-2 pl-4">
        <Monogram name={useHarnessName(harness)} />
        <h2 className="pointer-events-none truncate font-medium">{title || t.untitled}</h2>
        <span className="@max-xl:hidden flex shrink-0">
          <Badge>{t.readOnly}</Badge>
        </span>
        <div className="ml-auto flex shrink-0 items-center gap-1">
          {problems > 0 && (
            <Button variant="ghost" className="@max-xl:hidden" onClick={onProblems}>
              <TriangleAlert className="size-3.5 text-warning" />
              {t.problems(problems)}
            </Button>
          )}
          {view === "chat" && (
            <IconButton icon={TextSearch} label={t.find} onClick={() => askTimeline(id, { type: "find" })} />
          )}
          <Segments
            label={t.view}
            choices={VIEWS.map((value) => ({ value, label: t.views[value] }))}
            value={view}
            onChange={setView}
          />
          <WindowButtons />
        </div>
      </div>
      {session && view === "chat" && <TeamCockpit session={session} />}
      <Suspense fallback={<Loading className="m-auto" />}>{body()}</Suspense>
      {unfinished && (
        <p className="flex shrink-0 items-center gap-2 border-t px-4 py-2 text-caption text-soft">
          <Info className="size-3.5" />
          {t.unfinished}
        </p>
      )}
    </LiveContext>
  );
}
