import { useState } from "react";
import { FormRow, TextBox, TextLine } from "@/components/Form";
import { useHarnessChoices } from "@/features/composer/Pickers";
import { DEFAULT_TIMEOUT } from "@/features/gates/queries";
import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import type { Check, SessionId, TaskSpec } from "@/kernel";
import { ActionDialog } from "./ActionDialog";
import { OwnerChoice } from "./OwnerChoice";
import { memberOf, progressOf } from "./parts";
import { TaskSign } from "./signs";
import { strings } from "./strings";
import { useTeam } from "./useTeam";

const ROUNDS = 2;
/** In seconds. */
const TIMEOUTS = { turn: 1800, review: 900 };

export function TaskDialog({ lead, close }: { lead: SessionId; close(): void }) {
  const t = useStrings(strings);
  const { team } = useTeam(lead);
  const [title, setTitle] = useState("");
  const [prompt, setPrompt] = useState("");
  const [owner, setOwner] = useState<number | null>(null);
  const [needs, setNeeds] = useState<number[]>([]);
  const [lines, setLines] = useState("");
  const [chosenReviewer, setReviewer] = useState<string | null>(null);
  // No harness reviews its own work.
  const reviewers = useHarnessChoices().filter(
    ({ value }) => value !== (team && memberOf(team, owner))?.spec.config.harness,
  );
  const reviewer = reviewers.find(({ value }) => value === chosenReviewer)?.value ?? null;
  const earlier = team ? progressOf(team).tasks : [];

  const checks = lines
    .split("\n")
    .flatMap((line) => line.trim() || [])
    .map((command): Check => ({ type: "command", command, timeout: DEFAULT_TIMEOUT }));
  if (reviewer)
    checks.push({ type: "review", review: { harness: reviewer, model: null, timeout: TIMEOUTS.review, risk: null } });
  const task: TaskSpec = {
    title: title.trim(),
    prompt: prompt.trim() || title.trim(),
    needs,
    checks,
    rounds: ROUNDS,
    timeout: TIMEOUTS.turn,
  };

  return (
    <ActionDialog
      working
      lead={lead}
      title={t.addTask}
      description={t.taskHelp}
      confirm={t.add}
      actions={task.title ? [{ type: "add_task", task, owner }] : []}
      close={close}
    >
      {() => (
        <>
          <TextLine label={t.title} value={title} onChange={setTitle} />
          <TextBox label={t.taskPrompt} rows={4} value={prompt} onChange={setPrompt} />
          {earlier.length > 0 && (
            <fieldset className="flex min-w-0 flex-wrap gap-1.5">
              <legend className="mb-1.5 text-caption">{t.needs}</legend>
              {earlier.map(({ id, spec, progress }) => (
                <label
                  key={id}
                  className="flex min-h-7 max-w-64 items-center gap-1.5 rounded-lg border bg-card px-2 text-small has-checked:border-ink/40"
                >
                  <input
                    type="checkbox"
                    className="accent-primary"
                    checked={needs.includes(id)}
                    onChange={({ target }) =>
                      setNeeds(target.checked ? [...needs, id] : needs.filter((need) => need !== id))
                    }
                  />
                  <span className="truncate">{`#${id} ${spec.title}`}</span>
                  <TaskSign state={progress.state} />
                </label>
              ))}
            </fieldset>
          )}
          <TextBox
            label={t.commands}
            rows={2}
            placeholder="npm test"
            style={{ fontFamily: "var(--font-mono)" }}
            value={lines}
            onChange={setLines}
          />
          <div className="flex flex-wrap gap-x-6">
            {team && (
              <FormRow label={t.owner}>
                <OwnerChoice team={team} value={owner} onChange={setOwner} />
              </FormRow>
            )}
            <FormRow label={t.reviewer}>
              <Select
                label={t.reviewer}
                choices={[{ value: null, label: t.noReview }, ...reviewers]}
                value={reviewer}
                onChange={setReviewer}
              />
            </FormRow>
          </div>
        </>
      )}
    </ActionDialog>
  );
}
