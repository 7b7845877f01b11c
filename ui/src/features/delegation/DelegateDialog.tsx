import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { TextBox } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { childConfig, installedHarnesses, Taker, takerOf } from "@/features/roles/Taker";
import { Select } from "@/features/settings/sections/controls";
import { askTimeline } from "@/features/timeline/reveal";
import { useLocale, useStrings } from "@/i18n";
import { type Check, commands, type HarnessInfo, type Prompt, type ReinsError, type RoleDefault } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { isSubmit } from "@/lib/keys";
import type { Lead } from "./lead";
import { strings } from "./strings";
import { BLANK, ROUNDS, readDelegation } from "./words";

const REVIEW_SECONDS = 900;

interface Order {
  worker: RoleDefault;
  reviewer: RoleDefault;
  rounds: number;
  task: string;
}

const refusal = (message: string): ReinsError => ({ code: "invalid", message, hint: null });

/** Starts what the prompt says at once, if that is clear; and otherwise asks. False means that the user called it off. */
export async function delegate(lead: Lead, prompt?: Prompt): Promise<boolean> {
  const t = strings[useLocale.getState()];
  const refers = prompt?.chips.some(({ source }) => source.type === "session");
  if (prompt && (refers || prompt.images.length + prompt.pastes.length > 0)) throw refusal(t.wordsOnly);
  const installed = await installedHarnesses();
  const { delegation, clear } = prompt ? readDelegation(prompt, installed) : { delegation: BLANK, clear: false };
  const { harness, model, reviewer, rounds, task } = delegation;
  const [implementer, usualReviewer] = [takerOf("implementer", installed), takerOf("reviewer", installed)];
  const other = installed.find(({ id }) => id !== lead.config.harness)?.id ?? lead.config.harness;
  const chosen = harness ?? implementer?.harness ?? other;
  const order: Order = {
    worker: { harness: chosen, model: model ?? (implementer?.harness === chosen ? implementer.model : null) },
    reviewer: usualReviewer?.harness === reviewer ? usualReviewer : { harness: reviewer, model: null },
    rounds,
    task,
  };
  if (clear) return start(lead, order, installed);
  // Asking for a project would wait behind this dialog.
  if (lead.cwd === null) throw refusal(t.noProject);
  return showDialog<boolean>((close) => <Form lead={lead} first={order} installed={installed} close={close} />);
}

function start(lead: Lead, { worker, reviewer, rounds, task }: Order, installed: HarnessInfo[]) {
  const review: Check = { type: "review", review: { ...reviewer, timeout: REVIEW_SECONDS, risk: null } };
  return lead.withSession(async (session) => {
    askTimeline(session.id, { type: "end" });
    await commands.teamAct(session.id, {
      type: "delegate",
      config: childConfig(worker, installed, lead.config.access),
      task: { title: "", prompt: task, needs: [], checks: reviewer.harness ? [review] : [], rounds, timeout: 0 },
    });
  });
}

interface FormProps {
  lead: Lead;
  first: Order;
  installed: HarnessInfo[];
  close(started: boolean): void;
}

function Form({ lead, first, installed, close }: FormProps) {
  const t = useStrings(strings);
  const [order, setOrder] = useState(first);
  const change = (part: Partial<Order>) => setOrder({ ...order, ...part });
  const starting = useMutation({
    mutationFn: () => start(lead, order, installed),
    onSuccess: (started) => started && close(true),
  });
  const reviewsItself = order.reviewer.harness === order.worker.harness;
  const ready = /\S/.test(order.task) && !reviewsItself && !starting.isPending;
  const rounds = [...new Set([...ROUNDS, first.rounds])].sort((a, b) => a - b);
  const footer = (
    <>
      <Button onClick={() => close(false)}>{t.cancel}</Button>
      <Button variant="primary" disabled={!ready} onClick={() => starting.mutate()}>
        {t.delegate}
      </Button>
    </>
  );
  return (
    <Dialog working title={t.title} description={t.help} footer={footer} onClose={() => close(false)}>
      <TextBox
        label={t.task}
        rows={5}
        value={order.task}
        onChange={(task) => change({ task })}
        onKeyDown={(event) => isSubmit(event) && (event.ctrlKey || event.metaKey) && ready && starting.mutate()}
      />
      <Choice label={t.worker} help={t.workerHelp}>
        <Taker name={t.worker} value={order.worker} onChange={(worker) => change({ worker })} />
      </Choice>
      <Choice label={t.reviewer} help={t.reviewerHelp}>
        <Taker
          name={t.reviewer}
          nobody={t.noReview}
          value={order.reviewer}
          onChange={(reviewer) => change({ reviewer })}
        />
      </Choice>
      {order.reviewer.harness && (
        <Choice label={t.rounds} help={t.roundsHelp}>
          <div className="*:w-40!">
            <Select
              label={t.rounds}
              choices={rounds.map((value) => ({ value, label: String(value) }))}
              value={order.rounds}
              onChange={(rounds) => change({ rounds })}
            />
          </div>
        </Choice>
      )}
      {reviewsItself && (
        <p role="alert" className="text-caption text-danger">
          {t.reviewsItself}
        </p>
      )}
      {starting.error && <ErrorNote error={starting.error} />}
    </Dialog>
  );
}

const Choice = ({ label, help, children }: { label: string; help: string; children: ReactNode }) => (
  <div className="flex flex-wrap items-center gap-x-6 gap-y-2">
    <div className="min-w-48 flex-1">
      <p>{label}</p>
      <p className="text-caption text-soft">{help}</p>
    </div>
    {children}
  </div>
);
