import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { ErrorNote } from "@/components/Status";
import { Switch } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import { type Check, commands, type GateMode, type GateSetting, type GateState, type SessionId } from "@/kernel";
import { labels } from "./actions";
import { digits, globsIn, ModeChoice, Row } from "./parts";
import { DEFAULT_TIMEOUT, INHERITED } from "./queries";
import { type ReviewDraft, ReviewFields, reviewCheckOf, reviewDraftOf } from "./ReviewFields";
import { strings } from "./strings";

interface GateDialogProps {
  session: SessionId;
  state: GateState;
  mode?: GateMode;
  /** One more than the gate has. */
  command?: string;
  onClose(saveAsDefault: boolean): void;
}

interface Draft {
  command: string;
  timeout: string;
}

const draftOf = (command: string): Draft => ({ command, timeout: String(DEFAULT_TIMEOUT) });

export function GateDialog({ session, state, onClose, ...given }: GateDialogProps) {
  const t = useStrings(strings);
  const { help } = useStrings(labels);
  const { gate } = state;
  const [mode, setMode] = useState(given.mode ?? gate.mode);
  const [drafts, setDrafts] = useState<Draft[]>(() => [
    ...gate.checks.flatMap((check) => (check.type === "command" ? { ...check, timeout: String(check.timeout) } : [])),
    ...(given.command ? [draftOf(given.command)] : []),
  ]);
  const [skip, setSkip] = useState(gate.skip.join(", "));
  const [afterTurn, setAfterTurn] = useState(gate.after_turn);
  const [rounds, setRounds] = useState(String(gate.rounds));
  const [review, setReview] = useState(() => reviewDraftOf(gate.review));
  const [plan, setPlan] = useState(() => reviewDraftOf(gate.plan));
  const [asDefault, setAsDefault] = useState(false);
  const { mutate, error, isPending } = useMutation({
    mutationFn: (setting: GateSetting | null) => commands.gateSet(session, setting),
    onSuccess: (_, setting) => onClose(asDefault && setting !== null),
  });

  function save() {
    const checks = drafts
      .filter(({ command }) => command.trim())
      .map(
        ({ command, timeout }): Check => ({ type: "command", command, timeout: Number(timeout || DEFAULT_TIMEOUT) }),
      );
    const own = state.setting ?? INHERITED;
    // What was left as it is goes on following the project.
    const edited = <T,>(now: T, before: T, kept: T | null) =>
      JSON.stringify(now) === JSON.stringify(before) ? kept : now;
    const checkOf = (draft: ReviewDraft) => ({ check: reviewCheckOf(draft) });
    mutate({
      mode,
      review: edited(checkOf(review), { check: gate.review }, state.setting?.review ?? null),
      plan: edited(checkOf(plan), { check: gate.plan }, state.setting?.plan ?? null),
      checks: edited(checks, gate.checks, own.checks),
      skip: edited(globsIn(skip), gate.skip, own.skip),
      after_turn: edited(afterTurn, gate.after_turn, own.after_turn),
      rounds: edited(afterTurn ? Number(rounds) : 0, gate.rounds, own.rounds),
    });
  }

  const change = (index: number, part: Partial<Draft>) =>
    setDrafts(drafts.map((draft, at) => (at === index ? { ...draft, ...part } : draft)));
  const suggestions = state.suggestions.filter((suggested) => drafts.every(({ command }) => command !== suggested));
  const footer = (
    <>
      {state.setting && (
        <Button variant="ghost" className="mr-auto -ml-2" onClick={() => mutate(null)}>
          {t.followProject}
        </Button>
      )}
      <Button onClick={() => onClose(false)}>{t.cancel}</Button>
      <Button variant="primary" disabled={isPending} onClick={save}>
        {t.save}
      </Button>
    </>
  );

  return (
    <Dialog title={t.title} description={t.about} footer={footer} onClose={() => onClose(false)}>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <ModeChoice value={mode} onChange={setMode} />
        <p className="text-caption text-soft">{help[mode]}</p>
      </div>
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-2 font-medium text-caption">{t.commands}</legend>
        {drafts.length === 0 && <p className="text-caption text-faint">{t.noCommands}</p>}
        {drafts.map(({ command, timeout }, index) => (
          <div key={index} className="flex items-center gap-2">
            <Field
              aria-label={t.command(index + 1)}
              autoFocus={command === ""}
              className="flex-1 font-mono text-small"
              value={command}
              onChange={(command) => change(index, { command })}
              onEnter={save}
            />
            <Field
              aria-label={t.timeout(index + 1)}
              inputMode="numeric"
              className="w-18 text-right text-caption tabular-nums"
              value={timeout}
              onChange={(text) => change(index, { timeout: digits(text) })}
              onEnter={save}
            />
            <span className="text-caption text-faint">{t.seconds}</span>
            <IconButton icon={X} label={t.remove(index + 1)} onClick={() => setDrafts(drafts.toSpliced(index, 1))} />
          </div>
        ))}
        <div className="flex flex-wrap gap-1.5">
          <Button onClick={() => setDrafts([...drafts, draftOf("")])}>{t.add}</Button>
          {suggestions.map((command) => (
            <Button
              key={command}
              variant="ghost"
              aria-label={t.suggest(command)}
              className="border"
              onClick={() => setDrafts([...drafts, draftOf(command)])}
            >
              <Plus className="size-3.5" />
              <span className="font-mono text-small">{command}</span>
            </Button>
          ))}
        </div>
      </fieldset>
      <div className="divide-y border-t">
        <ReviewFields kind="review" draft={review} onChange={setReview} onEnter={save} />
        <ReviewFields kind="plan" draft={plan} onChange={setPlan} onEnter={save} />
        <Row label={t.afterTurn}>
          <Switch label={t.afterTurn} on={afterTurn} onChange={setAfterTurn} />
        </Row>
        {afterTurn && (
          <Row label={t.rounds}>
            <Field
              aria-label={t.rounds}
              inputMode="numeric"
              className="w-18 text-right tabular-nums"
              value={rounds}
              onChange={(text) => setRounds(digits(text))}
              onEnter={save}
            />
          </Row>
        )}
        <Row label={t.skip}>
          <Field
            aria-label={t.skip}
            placeholder="tests/keys, *.pem"
            className="w-48 shrink-0 font-mono text-small"
            value={skip}
            onChange={setSkip}
            onEnter={save}
          />
        </Row>
        <Row label={t.asDefault}>
          <Switch label={t.asDefault} on={asDefault} onChange={setAsDefault} />
        </Row>
      </div>
      {error && <ErrorNote error={error} />}
    </Dialog>
  );
}
