import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Fold } from "@/components/Fold";
import { TextArea } from "@/components/Form";
import { ErrorNote, Loading } from "@/components/Status";
import { toast } from "@/components/Toasts";
import { EMPTY, isEmpty } from "@/features/composer/drafts";
import { strings as composerStrings } from "@/features/composer/strings";
import { useHarnesses, useHarnessOptions } from "@/features/harnesses/queries";
import { withTrust } from "@/features/projects/trust";
import { Select } from "@/features/settings/sections/controls";
import { revealItem } from "@/features/timeline/reveal";
import { Segments } from "@/features/usage/Segments";
import { useLocale, useStrings } from "@/i18n";
import { commands, type HandoffMode, type Packet, type Session, type SessionId } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { hasMoved, KeptList } from "./DialogKept";
import { PacketView } from "./DialogPacket";
import { editKey, type Form, keptPacket, pickedUp, withText } from "./dialogForm";
import type { HandoffOpening } from "./dialogStore";
import { dialogStrings } from "./dialogStrings";
import { strings } from "./strings";

const MODES: HandoffMode[] = ["continue", "run-plan", "review", "reanalyze"];
const BLANK: Form = {
  to: null,
  model: null,
  access: null,
  mode: "continue",
  prompt: EMPTY,
  edits: {},
  unfolded: false,
  kept: null,
  rebuilt: false,
};

type Ending = { type: "sent" | "kept" | "cancelled" } | { type: "left"; form: Form; item?: number };

/** What was in the dialog when it was left by Escape, or for a look at some evidence. */
const parked = new Map<SessionId, { form: Form; given: string }>();
const open = new Set<SessionId>();

export async function showHandoff({ session: id, to, mode, prompt, onSent }: HandoffOpening): Promise<void> {
  if (open.has(id)) return;
  open.add(id);
  const given = typeof prompt === "string" ? { ...EMPTY, text: prompt } : (prompt ?? EMPTY);
  const earlier = parked.get(id);
  const ending = await commands
    .sessionPage(id, null, 0)
    .then(({ session }) => {
      const form = { ...(earlier?.form ?? BLANK), ...(mode && { mode }) };
      if (to && to !== form.to) Object.assign(form, { to, model: null, access: null });
      // What was parked has grown from the same words.
      if (!isEmpty(given) && (given.text === "" || given.text !== earlier?.given)) form.prompt = given;
      return showDialog<Ending>((close) => <HandoffDialog session={session} first={form} close={close} />);
    })
    .finally(() => open.delete(id));
  const t = dialogStrings[useLocale.getState()];
  parked.delete(id);
  if (ending.type === "sent") onSent?.();
  if (ending.type === "kept") toast({ text: t.wasKept });
  if (ending.type !== "left") return;
  const hasWork = ending.form.prompt.text !== given.text || Object.keys(ending.form.edits).length > 0;
  if (ending.item !== undefined || hasWork)
    parked.set(id, { form: ending.form, given: given.text || (earlier?.given ?? "") });
  if (ending.item === undefined) return;
  revealItem(id, ending.item);
  toast({ text: t.waits, action: { label: t.back, run: () => showHandoff({ session: id, onSent }) } });
}

function HandoffDialog({ session, first, close }: { session: Session; first: Form; close(ending: Ending): void }) {
  const t = useStrings(dialogStrings);
  const { modes } = useStrings(strings);
  const levels = useStrings(composerStrings).levels;
  const [chosen, setForm] = useState(first);
  const change = (changes: Partial<Form>) => setForm((form) => ({ ...form, ...changes }));
  const harnesses = useHarnesses();
  const installed = harnesses.data?.filter(({ installed, id }) => installed || id === chosen.to) ?? [];
  const other = installed.find(({ id }) => id !== session.config.harness);
  const form = { ...chosen, to: chosen.to ?? other?.id ?? session.config.harness };
  const { to, mode, model, prompt, edits, kept } = form;

  // Asking starts the harness, so it waits until the user reaches for the list.
  const [wantsModels, setWantsModels] = useState(false);
  const options = useHarnessOptions(to, session.cwd, wantsModels);
  const models = options.data?.models.map(({ id, name }) => ({ value: id, label: name })) ?? [];
  const allowed = installed.find(({ id }) => id === to)?.capabilities.access ?? [];
  const needsAccess = allowed.length > 0 && !allowed.includes(session.config.access);

  const picked = keptPacket(form);
  const preview = useQuery({
    queryKey: ["packet", session.id, to, mode],
    queryFn: () => commands.handoffPreview(session.id, to, mode, null),
    enabled: !picked && !harnesses.isPending,
    gcTime: 0,
  });
  const built = picked ?? preview.data;
  const packet = built && (edits[editKey(built)] ?? built);
  const edit = (edited: Packet | undefined) => built && change({ edits: { ...edits, [editKey(built)]: edited } });

  const finish = useMutation({
    async mutationFn({ type, packet }: { type: "sent" | "kept"; packet: Packet }) {
      const checkpoint = kept?.checkpoint.id ?? null;
      if (type === "kept") {
        const id = checkpoint ?? "";
        await commands.checkpointKeep(session.id, { id, to, model, prompt: prompt.text, packet, sent_in: null });
      } else {
        const request = { to, mode, prompt, model, access: form.access, packet, checkpoint };
        if (!(await withTrust(session.cwd, () => commands.handoffSend(session.id, request)))) return;
      }
      close({ type });
    },
  });
  const isReady = packet !== undefined && !finish.isPending;
  const canSend = isReady && !(needsAccess && !form.access);
  const send = () => packet && canSend && finish.mutate({ type: "sent", packet });
  const attachments = prompt.images.length + prompt.pastes.length;

  const footer = (
    <>
      <Button onClick={() => close({ type: "cancelled" })}>{t.cancel}</Button>
      <Button disabled={!isReady} onClick={() => packet && finish.mutate({ type: "kept", packet })}>
        {t.keep}
      </Button>
      <Button variant="primary" disabled={!canSend} onClick={send}>
        {t.send}
      </Button>
    </>
  );
  return (
    <Dialog working title={t.title} footer={footer} onClose={() => close({ type: "left", form })}>
      <form
        className="flex flex-col gap-3"
        onSubmit={(event) => event.preventDefault()}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.nativeEvent.isComposing) return;
          event.preventDefault();
          send();
        }}
      >
        <div className="flex flex-wrap items-center gap-2">
          <Select
            label={t.harness}
            choices={installed.map(({ id, name }) => ({ value: id, label: name }))}
            value={to}
            onChange={(to) => change({ to, model: null, access: null })}
          />
          <span onPointerEnter={() => setWantsModels(true)} onFocusCapture={() => setWantsModels(true)}>
            <Select<string | null>
              label={t.model}
              choices={[{ value: null, label: t.usualModel }, ...models]}
              value={model}
              onChange={(model) => change({ model })}
            />
          </span>
          {needsAccess && (
            <Select
              label={t.access}
              choices={[
                { value: null, label: t.chooseAccess },
                ...allowed.map((value) => ({ value, label: levels[value].name })),
              ]}
              value={form.access}
              onChange={(access) => change({ access })}
            />
          )}
          {options.isFetching && <Loading label={t.readingModels} />}
        </div>
        {options.error && <ErrorNote error={options.error} onRetry={options.refetch} />}
        {needsAccess && <p className="text-caption text-warning">{t.lacksAccess}</p>}
        <div className="flex flex-col items-start gap-1.5">
          <Segments
            label={t.mode}
            choices={MODES.map((value) => ({ value, label: modes[value] }))}
            value={mode}
            onChange={(mode) => change({ mode })}
          />
          <p className="text-caption text-soft">{t.promises[mode]}</p>
        </div>
        <TextArea
          aria-label={t.prompt}
          placeholder={t.promptHint}
          rows={2}
          value={prompt.text}
          onChange={(text) => change({ prompt: withText(prompt, text) })}
        />
        {attachments > 0 && <p className="text-small text-soft">{t.attachments(attachments)}</p>}
        <KeptList
          session={session.id}
          current={kept?.checkpoint.id}
          onPick={(kept) => setForm(pickedUp(form, kept))}
          onDropped={(id) => id === kept?.checkpoint.id && change({ kept: null })}
        />
        {picked && kept && (hasMoved(kept.drift) || kept.drift.files_unknown) && (
          <div role="status" className="flex items-center justify-between gap-3 text-caption text-warning">
            {t.drift(kept.drift)}
            <Button onClick={() => change({ rebuilt: true, edits: {} })}>{t.rebuild}</Button>
          </div>
        )}
        {!packet && preview.error && <ErrorNote error={preview.error} onRetry={preview.refetch} />}
        <Fold title={t.showPacket} open={form.unfolded} onToggle={(unfolded) => change({ unfolded })}>
          {packet ? (
            <PacketView
              packet={packet}
              onEdit={(text) => edit({ ...packet, text, edited: true })}
              onJump={(item) => close({ type: "left", form, item })}
              tools={
                packet !== built && (
                  <Button variant="ghost" onClick={() => edit(undefined)}>
                    {t.revert}
                  </Button>
                )
              }
            />
          ) : (
            !preview.error && <Loading label={t.building} className="h-78 justify-center rounded-lg border" />
          )}
        </Fold>
      </form>
      {finish.error && <ErrorNote error={finish.error} />}
    </Dialog>
  );
}
