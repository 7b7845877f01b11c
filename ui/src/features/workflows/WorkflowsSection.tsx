import clsx from "clsx";
import { ChevronRight, Play, SquarePen } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { CodeBlock } from "@/components/code/CodeBlock";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { useOwner } from "@/features/panel/owner";
import { openSession, projectAt } from "@/features/panes/store";
import { ProjectPicker } from "@/features/projects/ProjectPicker";
import { Card, Empty, Part } from "@/features/settings/sections/Row";
import { useLocale, useStrings } from "@/i18n";
import { formatMoment } from "@/i18n/format";
import { commands, host, type WorkflowInfo } from "@/kernel";
import { baseName } from "@/lib/paths";
import { useNow } from "@/lib/useNow";
import { Mistakes } from "./Mistakes";
import { useRuns, useWorkflows } from "./queries";
import { askToStart } from "./StartDialog";
import { KIND_ICONS, StandingSign } from "./signs";
import { strings } from "./strings";

const MOST_CHIPS = 12;

export function WorkflowsSection() {
  const t = useStrings(strings);
  const owner = useOwner();
  const [chosen, setChosen] = useState<string | null>(null);
  const cwd = chosen ?? (owner && projectAt(owner.cwd));
  const { data, error, isPending, refetch } = useWorkflows(cwd);
  return (
    <>
      <Part title={t.available} help={t.availableHelp} control={<ProjectPicker cwd={cwd} onChange={setChosen} />}>
        <Card>
          {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
          {isPending && <Loading className="p-4" />}
          {data?.map((workflow) => (
            <Workflow key={workflow.name} workflow={workflow} cwd={cwd} />
          ))}
        </Card>
      </Part>
      <Runs cwd={cwd} />
    </>
  );
}

function Workflow({ workflow, cwd }: { workflow: WorkflowInfo; cwd: string | null }) {
  const t = useStrings(strings);
  const [open, setOpen] = useState(false);
  const { name, source, path, description, steps, mistakes, text } = workflow;

  function edit(path: string) {
    const file = baseName(path);
    commands.editorOpen(path.slice(0, -file.length), file, mistakes[0]?.line ?? null).catch(toastError);
  }

  return (
    <article aria-label={name} className="flex flex-col gap-2.5 px-4 py-3">
      <div className="flex items-start gap-1">
        <div className="mr-4 min-w-0 flex-1">
          <h3 className="flex items-center gap-2">
            <span className="truncate font-medium">{name}</span>
            <Badge>{t.sources[source]}</Badge>
          </h3>
          <p className="text-caption text-soft wrap-anywhere">{description}</p>
        </div>
        {path && host.desktop && <IconButton icon={SquarePen} label={t.edit} onClick={() => edit(path)} />}
        <Button variant="ghost" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight className={clsx("size-3.5", open && "rotate-90")} />
          {t.file}
        </Button>
        <Button disabled={mistakes.length > 0} onClick={() => askToStart(cwd, name)}>
          <Play className="size-3" />
          {t.runIt}
        </Button>
      </div>
      {mistakes.length === 0 && (
        <ol aria-label={t.steps} className="flex flex-wrap items-center gap-1 text-small text-soft">
          {steps.slice(0, MOST_CHIPS).map(({ id, kind }) => {
            const Icon = KIND_ICONS[kind];
            return (
              <li key={id} className="flex h-6 max-w-48 items-center gap-1 rounded-md border px-1.5">
                <Icon role="img" aria-label={t.kinds[kind]} className="size-3" />
                <span className="truncate">{id}</span>
              </li>
            );
          })}
          {steps.length > MOST_CHIPS && <li className="px-1">{`+${steps.length - MOST_CHIPS}`}</li>}
        </ol>
      )}
      <Mistakes workflow={workflow} />
      {open && <CodeBlock code={text.trimEnd()} language="toml" />}
    </article>
  );
}

function Runs({ cwd }: { cwd: string | null }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const now = useNow(60_000);
  const { data, error, isPending, refetch } = useRuns(cwd);
  return (
    <Part title={t.runs}>
      <Card>
        {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
        {isPending && <Loading className="p-4" />}
        {data?.length === 0 && <Empty>{t.noRuns}</Empty>}
        {data?.map(
          ({ id, cwd, title, state, workflow, created_at }) =>
            workflow && (
              <button
                key={id}
                type="button"
                className="flex h-10 w-full items-center gap-3 px-4 text-left -outline-offset-2 hover:bg-hover"
                onClick={() => openSession(id, cwd)}
              >
                <StandingSign
                  standing={state === "waiting" ? "waiting" : workflow.status}
                  className="w-28 shrink-0 text-caption"
                />
                <span className="truncate">{title || workflow.name}</span>
                {workflow.unattended && <Badge>{t.unattended}</Badge>}
                <span className="ml-auto shrink-0 text-faint text-small tabular-nums">
                  {formatMoment(created_at, now, locale)}
                </span>
              </button>
            ),
        )}
      </Card>
    </Part>
  );
}
