import { Suspense, useRef } from "react";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { Mark } from "@/components/Mark";
import { Composer } from "@/features/composer/Composer";
import { startingConfig } from "@/features/composer/config";
import { moveDraft } from "@/features/composer/drafts";
import { useHarnesses } from "@/features/harnesses/queries";
import { adoptTabs } from "@/features/panel/store";
import type { PaneId } from "@/features/panes/layout";
import { PaneHeader } from "@/features/panes/PaneHeader";
import { contentOf, fillPane, usePanes } from "@/features/panes/store";
import { askForProject } from "@/features/projects/ask";
import { ProjectPicker } from "@/features/projects/ProjectPicker";
import { useProjects } from "@/features/projects/queries";
import { withTrust } from "@/features/projects/trust";
import { useSettings } from "@/features/settings/settings";
import { FirstRun } from "@/features/setup/late";
import { FirstSnapshot } from "@/features/snapshots/late";
import { loadWorktrees, useWorktreeParts } from "@/features/worktrees/late";
import { useStrings } from "@/i18n";
import { commands, type Session } from "@/kernel";
import { AfterLaunch } from "@/lib/launch";
import { projectOf } from "@/lib/project";
import { strings } from "./strings";

export function NewSession({ pane }: { pane: PaneId }) {
  const t = useStrings(strings);
  return (
    <>
      <PaneHeader pane={pane}>
        <h2 className="truncate font-medium">{t.newSession}</h2>
      </PaneHeader>
      <ErrorBoundary>
        <Start pane={pane} />
      </ErrorBoundary>
    </>
  );
}

function partOfDay(): "morning" | "afternoon" | "evening" {
  const hour = new Date().getHours();
  if (hour < 5 || hour >= 18) return "evening";
  return hour < 12 ? "morning" : "afternoon";
}

function Start({ pane }: { pane: PaneId }) {
  const t = useStrings(strings);
  const content = usePanes((state) => contentOf(state, pane));
  const focused = usePanes((state) => state.focused === pane);
  const projects = useProjects().data;
  const harnesses = useHarnesses();
  const installed = harnesses.data?.filter((harness) => harness.installed);
  const cwd = content.cwd ?? projects?.[0]?.path ?? null;
  const gone = installed && !installed.some(({ id }) => id === content.config?.harness);
  const settings = useSettings((settings) => settings);
  const config = gone ? startingConfig(installed, settings) : content.config;
  const draft = `pane:${pane}`;
  const isolated = content.isolated === true;
  const worktrees = useWorktreeParts().module;
  /** A session whose first prompt was not accepted. The next try uses it, so that none is left behind. */
  const created = useRef<Session | null>(null);

  async function withSession(work: (session: Session) => Promise<unknown>): Promise<boolean> {
    const folder = cwd ?? (await askForProject())?.path;
    if (!folder || !config) return false;
    fillPane(pane, { cwd: folder, config });
    const trusted = await withTrust(folder, async () => {
      const earlier = created.current;
      if (earlier && projectOf(earlier) === folder && (earlier.worktree !== null) === isolated)
        await commands.sessionConfigure(earlier.id, config);
      else if (isolated) created.current = await (await loadWorktrees()).startIsolated(draft, folder, config);
      else created.current = await commands.sessionCreate(folder, config);
    });
    const session = created.current;
    return trusted && session !== null && withTrust(session.cwd, () => work(session));
  }

  function showSession() {
    // The user may have opened another session here in the meantime.
    if (!created.current || contentOf(usePanes.getState(), pane).session) return;
    moveDraft(draft, created.current.id);
    // Not into a worktree: a terminal or file that was opened meanwhile is in the shared folder.
    if (!created.current.worktree) adoptTabs(created.current.cwd, created.current.id);
    // The next new session here starts from the defaults again.
    fillPane(pane, { session: created.current.id, cwd: created.current.cwd, config: null });
  }

  const settingUp = projects?.length === 0 || installed?.length === 0 || harnesses.isError;
  return (
    <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
      <div className="m-auto w-full max-w-180 px-3 pb-[10cqh] @md:px-6 short:pb-3">
        <div className="flex flex-col items-center gap-2 pb-6 short:hidden">
          <Mark className="mask-b-from-30% mask-b-to-130% size-[clamp(56px,13cqh,112px)] text-line-strong" />
          <h1 className="min-h-[1.5em] font-medium @md:text-display text-title tracking-tight">
            <AfterLaunch>{t[partOfDay()]}</AfterLaunch>
          </h1>
        </div>
        <div className="rounded-2xl bg-surface">
          <div className="flex min-h-10 p-1.5">
            <AfterLaunch>
              <ProjectPicker cwd={cwd} onChange={(cwd) => fillPane(pane, { cwd })} />
            </AfterLaunch>
            {cwd !== null && worktrees && (
              <worktrees.PlacePicker
                project={cwd}
                isolated={isolated}
                onChange={(isolated) => fillPane(pane, { isolated })}
              />
            )}
          </div>
          {worktrees && <worktrees.Progress draft={draft} className="px-3 pb-3" />}
          <Composer
            draft={draft}
            cwd={cwd}
            config={config}
            focused={focused}
            isolated={isolated}
            onConfigure={(config) => fillPane(pane, { config })}
            onSend={(prompt) => withSession(({ id }) => commands.sessionSend(id, prompt))}
            withSession={withSession}
            onSent={showSession}
          />
        </div>
        {/* It has no height, so the composer stays put when it comes and goes. */}
        <div className="h-0">{cwd && <FirstSnapshot cwd={cwd} opening className="pt-1.5" />}</div>
        {settingUp && (
          <div className="mt-6">
            <Suspense>
              <FirstRun />
            </Suspense>
          </div>
        )}
      </div>
    </div>
  );
}
