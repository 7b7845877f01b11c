import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowUp, CornerDownRight, Square } from "lucide-react";
import { type ClipboardEvent, type DragEvent, type KeyboardEvent, useRef, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ErrorNote } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { useHarness, useHarnessOptions } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import { commands, type Prompt, type Session, type SessionConfig } from "@/kernel";
import { isSubmit } from "@/lib/keys";
import { AttachButton, Attachments } from "./Attachments";
import { CommandList, useCommands } from "./Commands";
import { clearSent, type DraftKey, editDraft, useDraft } from "./drafts";
import { Editor } from "./Editor";
import { Settings } from "./Settings";
import { strings } from "./strings";
import { useAttachments } from "./useAttachments";

interface ComposerProps {
  draft: DraftKey;
  cwd: string | null;
  /** Null while no harness is known to be installed. */
  config: SessionConfig | null;
  /** Absent until the first prompt has made one. */
  session?: Session;
  focused: boolean;
  onConfigure(config: SessionConfig): void;
  /** Starts a turn. False means that the user called it off. */
  onSend(prompt: Prompt): Promise<boolean>;
  onSent?(): void;
}

export function Composer({ draft, cwd, config, session, focused, onConfigure, onSend, onSent }: ComposerProps) {
  const t = useStrings(strings);
  const card = useRef<HTMLFieldSetElement>(null);
  const prompt = useDraft(draft, (draft) => draft.prompt);
  const [typing, setTyping] = useState(false);
  const [dropping, setDropping] = useState(false);

  const harness = useHarness(config?.harness);
  // Only the composer in use asks, so that bringing back four panes does not start four harnesses.
  const wantsOptions = focused && harness?.installed === true && (cwd !== null || prompt.text.startsWith("/"));
  const options = useHarnessOptions(config?.harness ?? "", cwd, wantsOptions);
  const capabilities = options.data?.capabilities ?? harness?.capabilities;
  const attachments = useAttachments(draft, capabilities?.images ?? false);
  const setText = (text: string) => editDraft(draft, () => ({ text }));
  const slash = useCommands(wantsOptions ? prompt.text : "", options, setText);

  const running = session?.last_status === "running";
  const empty = prompt.text.trim() === "" && prompt.images.length === 0;
  const steerable = running && capabilities?.steer === true;

  const send = useMutation({
    async mutationFn(sent: Prompt) {
      if (running) await commands.sessionSteer(session.id, sent);
      else if (!(await onSend(sent))) return;
      clearSent(draft, sent);
      attachments.dismiss();
      onSent?.();
    },
  });
  const stop = useMutation({ mutationFn: commands.sessionStop, onError: toastError });
  const sendable = config !== null && !empty && !send.isPending && !attachments.busy && (!running || steerable);
  const submit = () => sendable && send.mutate(prompt);

  function handleKey(event: KeyboardEvent) {
    if (slash.handleKey(event) || !isSubmit(event)) return;
    event.preventDefault();
    submit();
  }

  function handlePaste(event: ClipboardEvent) {
    // Office programs add a picture of the text that was copied.
    const { files, types } = event.clipboardData;
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attachments.attach([...files]);
  }

  function handleDrop({ dataTransfer }: DragEvent) {
    setDropping(false);
    if (dataTransfer.files.length > 0) attachments.attach([...dataTransfer.files]);
  }

  function placeholder(): string {
    if (running) return steerable ? t.placeholderSteer : t.placeholderBusy;
    return harness ? t.placeholder(harness.name) : t.placeholderPlain;
  }

  return (
    <fieldset
      ref={card}
      className={clsx(
        "min-w-0 shrink-0 rounded-2xl border bg-card transition-colors",
        dropping ? "border-focus" : "focus-within:border-line-strong",
      )}
      onDragOver={({ dataTransfer }) => setDropping(dataTransfer.types.includes("Files"))}
      onDragLeave={() => setDropping(false)}
      onDrop={handleDrop}
    >
      {slash.open && typing && <CommandList commands={slash} anchor={card} />}
      {send.error && <ErrorNote error={send.error} className="border-b p-3" />}
      {attachments.refusals.map((refusal) => (
        <p key={refusal} role="alert" className="px-3 pt-2 text-danger text-small wrap-anywhere">
          {refusal}
        </p>
      ))}
      <Attachments
        images={prompt.images}
        busy={attachments.busy}
        onRemove={(removed) =>
          editDraft(draft, ({ images }) => ({ images: images.filter((image) => image !== removed) }))
        }
      />
      <Editor
        aria-label={t.prompt}
        placeholder={placeholder()}
        value={prompt.text}
        focused={focused}
        onChange={setText}
        onKeyDown={handleKey}
        onPaste={handlePaste}
        onFocus={() => setTyping(true)}
        onBlur={() => setTyping(false)}
        {...slash.list.fieldProps}
      />
      {running && !steerable && !empty && (
        <p role="status" className="px-3 text-faint text-small">
          {t.cannotSteer(harness?.name ?? session.config.harness)}
        </p>
      )}
      <div className="flex flex-wrap items-center p-2 @max-lg:pl-1.5">
        {capabilities?.images && <AttachButton onPick={attachments.attach} />}
        {config && (
          <Settings
            config={config}
            cwd={cwd}
            capabilities={capabilities}
            harnessFixed={!!session}
            onChange={onConfigure}
          />
        )}
        <div className="ml-auto flex pl-1">
          {!running && (
            <IconButton variant="primary" icon={ArrowUp} label={t.send} disabled={!sendable} onClick={submit} />
          )}
          {steerable && !empty && (
            <Button variant="primary" className="rounded-full!" disabled={!sendable} onClick={submit}>
              <CornerDownRight className="size-3.5" />
              {t.steer}
            </Button>
          )}
          {running && (empty || !steerable) && (
            <IconButton
              variant="primary"
              icon={Square}
              label={t.stop}
              className="*:size-3 *:fill-current"
              disabled={stop.isPending}
              onClick={() => stop.mutate(session.id)}
            />
          )}
        </div>
      </div>
    </fieldset>
  );
}
