import clsx from "clsx";
import { Check, Minus } from "lucide-react";
import { useState } from "react";
import { Field } from "@/components/Field";
import { ErrorNote } from "@/components/Status";
import { Select } from "@/features/settings/sections/controls";
import { Card, LINE } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import type { RuleVerdict, TaskMode } from "@/kernel";
import { Limits } from "./Limits";
import { useRules } from "./queries";
import { strings } from "./strings";

const MODES: TaskMode[] = ["research", "implementation", "debug", "review", "migration", "operation", "mixed"];

export function TryRoute({ cwd }: { cwd: string | null }) {
  const t = useStrings(strings);
  const [task, setTask] = useState("");
  const [mode, setMode] = useState<TaskMode | null>(null);
  const { data, error, refetch } = useRules(cwd, task.trim() || mode ? { task, mode } : null);
  const choices = [{ value: null, label: t.anyMode }, ...MODES.map((value) => ({ value, label: t.modes[value] }))];
  const { route, search } = data ?? {};

  return (
    <>
      <Card>
        <div className={LINE}>
          <div className="flex flex-1 flex-wrap gap-2">
            <Field
              aria-label={t.task}
              placeholder={t.taskSample}
              className="flex-1 basis-48"
              value={task}
              onChange={setTask}
            />
            <Select label={t.mode} choices={choices} value={mode} onChange={setMode} />
          </div>
          {route?.mode && route.mode_words.length > 0 && (
            <p className="w-full text-caption text-soft">{t.suggested(t.modes[route.mode], ...route.mode_words)}</p>
          )}
        </div>
        {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
        {route && route.documents.length > 0 && (
          <ul aria-label={t.verdicts} className="py-2">
            {route.documents.map((verdict) => (
              <Verdict key={verdict.name} verdict={verdict} />
            ))}
          </ul>
        )}
        {search && search.hits.length > 0 && (
          <div className="px-4 py-3 text-caption">
            <h3 className="mb-1 text-soft">{t.lines}</h3>
            {search.hits.map(({ name, line, text }) => (
              <p key={`${name}:${line}`} className="flex select-text gap-3 py-0.5">
                <span className="w-36 shrink-0 truncate font-mono text-small text-soft">{`${name}:${line}`}</span>
                <span className="min-w-0 wrap-anywhere">{text}</span>
              </p>
            ))}
          </div>
        )}
      </Card>
      {/* Those of the folders are shown under the documents. */}
      <Limits
        limits={[...(route?.limits ?? []), ...(search?.limits.filter(({ kind }) => kind === "hits") ?? [])].filter(
          ({ place }) => place === null,
        )}
      />
    </>
  );
}

function Verdict({ verdict: { name, outcome, keywords, modes } }: { verdict: RuleVerdict }) {
  const t = useStrings(strings);
  const isChosen = outcome === "chosen";
  const Icon = isChosen ? Check : Minus;
  const reasons = [
    t.outcomes[outcome],
    keywords.length > 0 && t.byKeywords(...keywords),
    modes.length > 0 && t.byModes(...modes.map((mode) => t.modes[mode])),
  ];
  return (
    <li data-outcome={outcome} className="flex gap-2 px-4 py-1 text-caption">
      <Icon className={clsx("h-lh w-3.5 shrink-0", isChosen ? "text-success" : "text-faint")} />
      <span className={clsx("w-36 shrink-0 wrap-anywhere", isChosen ? "font-medium" : "text-soft")}>{name}</span>
      <span className="min-w-0 text-soft wrap-anywhere">{reasons.filter(Boolean).join(" · ")}</span>
    </li>
  );
}
