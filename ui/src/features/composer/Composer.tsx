import clsx from "clsx";
import { Pencil } from "lucide-react";
import { type DragEvent, type KeyboardEvent, Suspense, useEffect, useRef, useState } from "react";
import { Button } from "@/components/Button";
import { ErrorNote, LoadError } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { delegationCommands, isDelegation, mayDelegate } from "@/features/delegation/actions";
import { type Lead, leadOf } from "@/features/delegation/lead";
import { canHandOff } from "@/features/handoff/actions";
import { useHarness, useHarnesses, useHarnessOptions } from "@/features/harnesses/queries";
import { openFile } from "@/features/panel/store";
import { CommandResult, usePluginCommands } from "@/features/plugins/usePluginCommands";
import { endEdit } from "@/features/queue/edit";
import { openReference } from "@/features/references/open";
import { useSettings } from "@/features/settings/settings";
import { HazardNote } from "@/features/setup/late";
import { revealItem } from "@/features/timeline/reveal";
import { useLocale, useStrings } from "@/i18n";
import type { ChipSource, Prompt, Session, SessionConfig } from "@/kernel";
import { isComposing, isSubmit } from "@/lib/keys";
import { afterLaunch } from "@/lib/launch";
import { Attachments, Refusals } from "./Attachments";
import { plain } from "./content";
import { type DraftKey, isEmpty, useDraft } from "./drafts";
import { Editor } from "./Editor";
import { ownCommands } from "./ownCommands";
import { SendButton, StopButton, useModHeld, withMod } from "./SendButton";
import { SuggestionList } from "./SuggestionList";
import { strings } from "./strings";
import { useAttachments } from "./useAttachments";
import { useClipboard } from "./useClipboard";
import { useEditor } from "./useEditor";
import { useHistory } from "./useHistory";
import { usePrepare } from "./usePrepare";
import { type Intent, useSend } from "./useSend";
import { useSuggestions } from "./useSuggestions";

interface ComposerProps {
  draft: DraftKey;
  cwd: string | null;
  /** Null while no harness is known to be installed. */
  config: SessionConfig | null;
  /** Absent until the first prompt has made one. */
  session?: Session;
  focused: boolean;
  /** The session will run in a worktree that is still to be made, so no harness is started ahead. */
  isolated?: boolean;
  onConfigure(config: SessionConfig): void;
  /** Starts a turn. False means that the user called it off. */
  onSend(prompt: Prompt): Promise<boolean>;
  onSent?(): void;
  /** Makes the session, where there is none yet, for work that needs no prompt. */
  withSession?: Lead["withSession"];
}

const useToolbar = afterLaunch(() => import("./toolbar"));

export function Composer({
  draft,
  cwd,
  config,
  session,
  focused,
  isolated,
  onConfigure,
  onSend,
  onSent,
  withSession,
}: ComposerProps) {
  const t = useStrings(strings);
  const locale = useLocale();
  const { module: toolbar, error: loadError } = useToolbar();
  const card = useRef<HTMLFieldSetElement>(null);
  const { prompt, edit } = useDraft(draft, (whole) => whole);
  const [typing, setTyping] = useState(false);
  const [dropping, setDropping] = useState(false);

  const harness = useHarness(config?.harness);
  const looking = useHarnesses().isPending && config === null;
  const early = useRef<Prompt | null>(null);
  const full = config?.access === "full";
  // Only the composer in use asks, so that bringing back four panes does not start four harnesses.
  const wantsOptions = focused && harness?.installed === true && (cwd !== null || prompt.text.startsWith("/"));
  const options = useHarnessOptions(config?.harness ?? "", cwd, wantsOptions);
  const capabilities = options.data?.capabilities ?? harness?.capabilities;
  const hazard = capabilities?.hazard;
  const takesImages = capabilities?.images ?? false;

  const collaboration = useSettings((settings) => settings.collaboration);
  const lead = session ? leadOf(session) : config && withSession ? { session, cwd, config, withSession } : null;

  const editor = useEditor(draft, prompt);
  const attaching = useAttachments(draft, takesImages);
  const clipboard = useClipboard(draft, editor, attaching);
  const history = useHistory(draft, cwd, session?.id ?? null, editor);
  const plugins = usePluginCommands(draft, prompt.text, cwd, session?.id ?? null);
  const suggestions = useSuggestions(editor, {
    cwd,
    session: session?.id ?? null,
    own: config
      ? ownCommands({
          t,
          locale,
          config,
          cwd,
          session,
          capabilities,
          options: options.data,
          configure: onConfigure,
          collaboration: lead ? delegationCommands(lead, locale, onSent) : [],
        }).concat(plugins.own)
      : [],
    options: wantsOptions ? options : null,
    enabled: !history.recalling,
    delegating: mayDelegate(session, collaboration),
  });

  const running = session?.last_status === "running";
  const steerable = running && capabilities?.steer === true;
  const modHeld = useModHeld(steerable && focused);
  const empty = isEmpty(prompt);
  const send = useSend({
    draft,
    session,
    lead,
    onSend,
    onSent() {
      attaching.dismiss();
      onSent?.();
    },
  });
  usePrepare(prompt, !running && !send.isPending && !isolated && !isDelegation(prompt), {
    session: session?.id,
    cwd,
    config,
  });
  const sendable = config !== null && (full || !hazard) && !empty && !send.isPending && !attaching.busy;

  function intentOf(mod: boolean): Intent {
    if (edit) return "save";
    if (!running || suggestions.choosing || plugins.isTyped || isDelegation(prompt)) return "send";
    return steerable && mod ? "steer" : "queue";
  }

  function submit(mod: boolean) {
    if (suggestions.choosing) suggestions.list.active?.run();
    else if (plugins.isTyped && !edit) plugins.run(prompt);
    else if (sendable) send.mutate({ intent: intentOf(mod), prompt });
    else if (looking) early.current = prompt;
  }

  // An Enter that came while the harnesses were still being looked for counts, unless the draft has changed since.
  useEffect(() => {
    if (looking) return;
    const due = early.current === prompt;
    early.current = null;
    if (due) submit(false);
  });

  const cancelEdit = () => endEdit(draft, "cancel").catch(toastError);

  function openChip(source: ChipSource | undefined) {
    if (source?.type === "quote" && session) revealItem(session.id, source.item);
    if (source?.type === "session") openReference(source.session);
    if (source?.type === "file" && cwd && !source.path.endsWith("/")) openFile(cwd, source.path);
  }

  function handleKey(event: KeyboardEvent) {
    clipboard.noteKey(event);
    if (suggestions.handleKey(event) || editor.handleKey(event) || history.handleKey(event)) return;
    if (isSubmit(event) && event.altKey) {
      const { start: caret } = editor.selected();
      openChip(editor.content.chips.findLast(({ start, end }) => start <= caret && caret <= end + 1)?.source);
    } else if (isSubmit(event)) submit(withMod(event));
    else if (event.key === "Escape" && edit && !isComposing(event)) cancelEdit();
    else return;
    event.preventDefault();
  }

  function typeTrigger(trigger: "@" | "#" | "/") {
    const range = trigger === "/" ? { start: 0, end: 0 } : editor.selection;
    editor.focus();
    editor.replace(range, plain(/\S/.test(editor.content.text.charAt(range.start - 1)) ? ` ${trigger}` : trigger));
  }

  function handleDrop({ dataTransfer }: DragEvent) {
    setDropping(false);
    if (dataTransfer.files.length > 0) attaching.addFiles([...dataTransfer.files]);
  }

  function placeholder(): string {
    if (running) return steerable ? t.placeholderSteer : t.placeholderBusy;
    return harness ? t.placeholder(harness.name) : t.placeholderPlain;
  }

  return (
    <fieldset
      ref={card}
      className={clsx(
        "relative min-w-0 shrink-0 rounded-2xl border bg-card transition-colors",
        dropping ? "border-focus" : "focus-within:border-line-strong",
      )}
      onDragOver={({ dataTransfer }) => setDropping(dataTransfer.types.includes("Files"))}
      onDragLeave={() => setDropping(false)}
      onDrop={handleDrop}
    >
      {typing && <SuggestionList suggestions={suggestions} anchor={card} />}
      {hazard && harness && config && !(full && session) && (
        <Suspense>
          <HazardNote
            name={harness.name}
            hazard={hazard}
            className="rounded-t-[15px]"
            accepted={full}
            onAccept={() => {
              onConfigure({ ...config, access: "full" });
              editor.focus();
            }}
          />
        </Suspense>
      )}
      {edit && (
        <div className="flex items-center gap-2 border-b py-1 pr-1.5 pl-3 text-caption text-soft">
          <Pencil className="size-3.5" />
          <span role="status" className="flex-1 truncate">
            {t.editingQueued}
          </span>
          <Button variant="ghost" onClick={cancelEdit}>
            {t.cancel}
          </Button>
        </div>
      )}
      {plugins.isShown && (
        <Suspense>
          <CommandResult call={plugins.call} draft={draft} />
        </Suspense>
      )}
      {send.error && <ErrorNote error={send.error} className="border-b p-3" />}
      <Refusals attaching={attaching} />
      <Attachments draft={draft} prompt={prompt} editor={editor} busy={attaching.busy} />
      <Editor
        aria-label={t.prompt}
        aria-autocomplete="list"
        placeholder={placeholder()}
        editor={editor}
        focused={focused}
        onOpenChip={openChip}
        onKeyDown={handleKey}
        onFocus={() => setTyping(true)}
        onBlur={() => setTyping(false)}
        {...clipboard.fieldProps}
        {...(typing && suggestions.list.fieldProps)}
      />
      <div className="flex min-h-11 flex-wrap items-center p-2 @max-lg:pl-1.5">
        {toolbar && (
          <>
            <toolbar.AddMenu
              field={editor.field}
              takesImages={takesImages}
              onPick={attaching.addFiles}
              onType={typeTrigger}
            />
            <toolbar.Aside draft={draft} field={editor.field} />
            {config && (
              <toolbar.Settings
                config={config}
                cwd={cwd}
                capabilities={capabilities}
                harnessFixed={!!session && session.turns > 0}
                handable={canHandOff(session) ? session.id : undefined}
                handoff={session?.handoff}
                onChange={onConfigure}
              />
            )}
            <div className="ml-auto flex gap-1 pl-1">
              {session?.context && session.context.window > 0 && <toolbar.ContextRing {...session.context} />}
              {running && <StopButton session={session.id} primary={empty && !edit} />}
              {(!running || !empty || edit) && (
                <SendButton
                  intent={intentOf(modHeld)}
                  steerable={steerable}
                  disabled={!sendable}
                  onClick={() => {
                    editor.focus();
                    submit(modHeld);
                  }}
                />
              )}
            </div>
          </>
        )}
        {loadError !== undefined && <LoadError error={loadError} />}
      </div>
    </fieldset>
  );
}
