import clsx from "clsx";
import { ChevronRight, Settings2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ErrorNote, Loading, Spinner } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { useShown } from "@/features/panes/shown";
import { useStrings } from "@/i18n";
import { commands, type GateMode, type GateState, type Session, type SessionId } from "@/kernel";
import { labels } from "./actions";
import { CheckResults } from "./CheckResults";
import { chooseBase, editGate, verify } from "./gating";
import PlanGate from "./PlanGate";
import { ModeChoice, VerdictIcon } from "./parts";
import { INHERITED, refreshGate, useGate, useLiveRun } from "./queries";
import { reviewStrings } from "./reviewStrings";
import { strings } from "./strings";

export function GateSection({ session: id }: { session: SessionId }) {
  const session = useShown((shown) => shown[id]);
  return session ? <Section key={id} session={session} /> : null;
}

function Section({ session }: { session: Session }) {
  const t = useStrings(strings);
  const { data: state, error, refetch } = useGate(session);
  return (
    <section
      aria-label={t.gate}
      className="@container flex max-h-[40%] shrink-0 flex-col border-line border-t"
      // The user may have edited a file in the terminal, or in an editor beside the window.
      onPointerEnter={() => state?.verdict === "passed" && refreshGate(session)}
    >
      {error && <ErrorNote error={error} onRetry={refetch} className="p-3" />}
      {!error && (state ? <Gate session={session} state={state} /> : <Loading className="h-11 px-3" />)}
    </section>
  );
}

function Gate({ session, state }: { session: Session; state: GateState }) {
  const t = useStrings(strings);
  const { edit } = useStrings(labels);
  const words = useStrings(reviewStrings);
  const { gate, verdict, problem, changed, base } = state;
  const run = useLiveRun(session, state.run);
  const [toggled, setToggled] = useState<{ at: number | undefined; open: boolean } | null>(null);
  const open = toggled && toggled.at === run?.started_at ? toggled.open : verdict !== "passed";
  const running = verdict === "running";
  const setting = session.gate?.setting;
  const setMode = (mode: GateMode) =>
    commands.gateSet(session.id, { ...INHERITED, ...setting, mode }).catch(toastError);
  const trouble = problem ?? run?.problem;

  return (
    <>
      <div className="flex flex-wrap items-center gap-2 py-2 pr-2 pl-1.5 text-caption">
        <button
          type="button"
          disabled={!run}
          aria-expanded={run ? open : undefined}
          className="mr-auto flex h-7 items-center gap-2 rounded-lg px-1.5 enabled:hover:bg-hover"
          onClick={() => setToggled({ at: run?.started_at, open: !open })}
        >
          {running ? <Spinner /> : <VerdictIcon verdict={verdict} />}
          <span className="font-medium">{t.gate}</span>
          <span role="status" data-testid="gate-verdict" className="text-soft">
            {t.verdicts[verdict]}
          </span>
          {run && <ChevronRight className={clsx("size-3.5 text-faint", open && "rotate-90")} />}
        </button>
        {/* Until the gate is in use, and where there is no room, the mode is only in its dialog. */}
        {(setting || gate.mode !== "off") && (
          <div className="@max-lg:hidden">
            <ModeChoice value={setting?.mode ?? gate.mode} onChange={setMode} />
          </div>
        )}
        <Button onClick={() => (running ? commands.gateCancel(session.id) : verify(session)).catch(toastError)}>
          {running ? t.cancel : t.verify}
        </Button>
        <IconButton icon={Settings2} label={edit} onClick={() => editGate(session).catch(toastError)} />
      </div>
      <div className="flex min-h-0 flex-col gap-1 overflow-y-auto px-3 pb-2 text-caption empty:hidden">
        {trouble && <ErrorNote error={trouble} />}
        {state.uncommitted && base !== null && !problem && <p className="text-faint">{t.uncommitted(base)}</p>}
        {verdict === "stale" && (
          <p className="text-soft wrap-anywhere">{changed.length > 0 ? t.changed(changed.join(", ")) : t.outdated}</p>
        )}
        {state.base_choices.length > 0 && (
          <p className="flex items-center justify-between gap-2 text-soft">
            {words.baseUnclear}
            <Button onClick={() => chooseBase(session, state.base_choices)}>{words.choose}</Button>
          </p>
        )}
        {run && open && <CheckResults key={run.started_at} results={run.results} />}
        <PlanGate session={session} />
      </div>
    </>
  );
}
