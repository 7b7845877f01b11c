import clsx from "clsx";
import { type KeyboardEvent, useState } from "react";
import { ErrorNote } from "@/components/Status";
import { isReplayed } from "@/features/export/replayed";
import { Segments } from "@/features/usage/Segments";
import { useStrings } from "@/i18n";
import type { Party, Session, Team } from "@/kernel";
import { useSize } from "@/lib/useSize";
import { BenchContext } from "./bench";
import { Graph } from "./Graph";
import { Lanes } from "./Lanes";
import { type Letter, MessageBox, Messages } from "./Messages";
import { Notices } from "./Notices";
import { LEAD } from "./parts";
import { Scrubber } from "./Scrubber";
import { strings } from "./strings";
import { TaskDetails } from "./TaskDetails";
import { Toolbar } from "./Toolbar";
import type { Playback } from "./usePlayback";

/** From this width, the messages stand beside the tasks. */
const WIDE = 860;
/** From this height, the graph of a narrow workbench is under the lanes, and needs no tab. */
const TALL = 720;

type View = "board" | "graph" | "messages";

export function Workbench({ lead, team, playback }: { lead: Session; team: Team; playback: Playback }) {
  const t = useStrings(strings);

  const exported = isReplayed(lead.id);
  const readOnly = playback.past || exported;
  const [frame, width, height] = useSize<HTMLElement>();
  const wide = width >= WIDE;
  const stacked = wide || height >= TALL;
  const views: View[] = stacked ? ["board", "messages"] : ["board", "graph", "messages"];
  const [chosen, setView] = useState<View>("board");
  const view = views.includes(chosen) ? chosen : "board";
  const [selected, setSelected] = useState<number | null>(null);
  const [letter, setLetter] = useState<Letter>({ to: LEAD, text: "", wanted: false });
  const task = team.tasks.find(({ id }) => id === selected);
  const sideShown = wide || task !== undefined || view === "messages";

  function select(id: number | null) {
    setSelected(id);
    // The details are about to go, and the focus must not go with them.
    if (id !== null || !document.activeElement?.closest("[data-side]")) return;
    const source = stacked || view === "graph" ? "data-task" : "data-chip";
    setTimeout(() => frame.current?.querySelector<HTMLElement>(`[${source}="${selected}"]`)?.focus());
  }

  function show(view: View) {
    setSelected(null);
    setView(view);
  }

  function writeTo(to: Party) {
    show("messages");
    setLetter({ ...letter, to, wanted: true });
  }

  function onKeyDown(event: KeyboardEvent) {
    // A menu's keys come here too, through its portal.
    if (event.key !== "Escape" || !task || !event.currentTarget.contains(event.target as Node)) return;
    event.preventDefault();
    select(null);
  }

  return (
    <BenchContext value={{ lead, team, readOnly, selected, select, writeTo }}>
      <section
        ref={frame}
        aria-label={t.workbench}
        data-step={team.step}
        className="@container flex min-h-0 flex-1 flex-col overflow-y-auto border-t"
        onKeyDown={onKeyDown}
      >
        <Toolbar
          tabs={
            !wide && (
              <Segments
                label={t.view}
                choices={views.map((value) => ({ value, label: t.views[value] }))}
                value={view}
                onChange={show}
              />
            )
          }
        />
        <Notices />
        {playback.error && <ErrorNote error={playback.error} onRetry={playback.retry} className="border-b p-3" />}
        <div className="flex min-h-28 flex-1">
          <div hidden={!wide && sideShown} className="relative flex min-w-0 flex-1 flex-col overflow-y-auto">
            {(stacked || view !== "graph") && <Lanes />}
            {(stacked || view === "graph") && <Graph />}
          </div>
          {sideShown && (
            <div data-side className={clsx("flex min-w-0 flex-col", wide ? "w-[32%] max-w-110 border-l" : "flex-1")}>
              {task ? (
                <TaskDetails key={task.id} task={task} />
              ) : (
                <>
                  <Messages />
                  {!readOnly && <MessageBox letter={letter} onChange={setLetter} />}
                </>
              )}
            </div>
          )}
        </div>
        <Scrubber playback={playback} exported={exported} />
      </section>
    </BenchContext>
  );
}
