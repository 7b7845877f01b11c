import { useState } from "react";
import { Field } from "@/components/Field";
import { FormRow } from "@/components/Form";
import { ModelPicker } from "@/features/composer/ModelPicker";
import { useHarnessChoices } from "@/features/composer/Pickers";
import { Select, SelectButton } from "@/features/settings/sections/controls";
import { useLocale, useStrings } from "@/i18n";
import { formatCost } from "@/i18n/format";
import type { Member, Session, SessionId, Task, Team, TeamAction } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { ActionDialog } from "./ActionDialog";
import { dependantsOf, isOutOfBudget } from "./parts";
import { strings } from "./strings";
import { TaskDialog } from "./TaskDialog";

const words = () => strings[useLocale.getState()];

export const askForTask = (lead: SessionId) => showDialog((close) => <TaskDialog lead={lead} close={close} />);

export const askForBudget = (lead: SessionId, team: Team) =>
  showDialog((close) => <BudgetDialog lead={lead} team={team} close={close} />);

export const askToReplace = (lead: Session, member: Member) =>
  showDialog((close) => <ReplaceDialog lead={lead} member={member} close={close} />);

export function askToRemove(lead: SessionId, { id, spec }: Member) {
  const t = words();
  return showDialog((close) => (
    <ActionDialog
      lead={lead}
      title={t.removeTitle(spec.name)}
      description={t.removeHelp}
      confirm={t.removeNow}
      actions={[{ type: "remove_member", member: id }]}
      close={close}
    />
  ));
}

export function askToCancel(lead: SessionId, team: Team, { id, spec }: Task) {
  const t = words();
  const others = dependantsOf(team, id);
  return showDialog((close) => (
    <ActionDialog
      lead={lead}
      title={t.cancelTitle(spec.title)}
      description={t.cancelHelp}
      confirm={t.cancelNow}
      dismiss={t.keep}
      actions={[{ type: "cancel_task", task: id }]}
      close={close}
    >
      {() =>
        others.length > 0 && (
          <div className="text-caption">
            <p>{t.cancelsToo}</p>
            <ul className="mt-1 text-soft">
              {others.map((other) => (
                <li key={other.id} className="truncate">{`#${other.id} ${other.spec.title}`}</li>
              ))}
            </ul>
          </div>
        )
      }
    </ActionDialog>
  ));
}

const LIMITS = ["turns", "minutes", "cost_usd"] as const;

function BudgetDialog({ lead, team, close }: { lead: SessionId; team: Team; close(): void }) {
  const t = useStrings(strings);
  const { budget, spent } = team;
  const [typed, setTyped] = useState({
    turns: `${budget.turns}`,
    minutes: `${budget.minutes}`,
    cost_usd: `${budget.cost_usd}`,
  });
  const used = {
    turns: `${spent.turns}`,
    minutes: `${Math.floor(spent.millis / 60_000)}`,
    cost_usd: formatCost(spent.cost_usd ?? 0),
  };
  /** Full-width digits and a decimal comma are read too. What is no amount gives NaN. */
  function read(limit: (typeof LIMITS)[number]) {
    const text = typed[limit].normalize("NFKC").trim();
    const form = limit === "cost_usd" ? /^\d{1,9}(\.\d+|,\d\d?)?$/ : /^\d{1,9}$/;
    return form.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  }
  const resumes = isOutOfBudget(team);
  const actions: TeamAction[] = [
    { type: "set_budget", budget: { turns: read("turns"), minutes: read("minutes"), cost_usd: read("cost_usd") } },
  ];
  if (resumes) actions.push({ type: "resume" });

  return (
    <ActionDialog
      lead={lead}
      title={t.budget}
      description={t.budgetHelp}
      confirm={resumes ? t.saveAndResume : t.save}
      actions={LIMITS.every((limit) => read(limit) > 0) ? actions : []}
      close={close}
    >
      {(submit) =>
        LIMITS.map((limit) => (
          <FormRow key={limit} label={t.budgetFields[limit]}>
            <span className="ml-auto text-faint tabular-nums">{t.used(used[limit])}</span>
            <Field
              aria-label={t.budgetFields[limit]}
              aria-invalid={!(read(limit) > 0)}
              inputMode="decimal"
              className="w-24 text-right tabular-nums aria-invalid:border-danger"
              value={typed[limit]}
              onChange={(text) => setTyped({ ...typed, [limit]: text })}
              onEnter={submit}
            />
          </FormRow>
        ))
      }
    </ActionDialog>
  );
}

function ReplaceDialog({ lead, member, close }: { lead: Session; member: Member; close(): void }) {
  const t = useStrings(strings);
  const { name, config: old } = member.spec;
  const choices = useHarnessChoices().filter(({ value }) => value !== old.harness);
  const [chosen, setChosen] = useState<string>();
  const [model, setModel] = useState<string | null>(null);
  const harness = chosen ?? choices[0]?.value;
  function choose(harness: string) {
    setChosen(harness);
    setModel(null);
  }
  return (
    <ActionDialog
      lead={lead.id}
      title={t.replaceTitle(name)}
      description={harness ? t.replaceHelp : t.noOtherHarness}
      confirm={t.replaceNow}
      actions={harness ? [{ type: "replace_member", member: member.id, harness, model }] : []}
      close={close}
    >
      {() =>
        harness && (
          <>
            <FormRow label={t.harness}>
              <Select label={t.harness} choices={choices} value={harness} onChange={choose} />
            </FormRow>
            <FormRow label={t.model}>
              <ModelPicker
                config={{ ...old, harness, model, account: null, effort: null }}
                cwd={lead.cwd}
                trigger={(chosen) => <SelectButton label={t.model} value={chosen} />}
                onChange={(config) => setModel(config.model)}
              />
            </FormRow>
          </>
        )
      }
    </ActionDialog>
  );
}
