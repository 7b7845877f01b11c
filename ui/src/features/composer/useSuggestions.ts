import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useState } from "react";
import { useOptionList } from "@/components/OptionList";
import { referenceQuery } from "@/features/references/trigger";
import { useReferences } from "@/features/references/useReferences";
import { useStrings } from "@/i18n";
import { commands, type FileMatch, type HarnessOptions, type SessionId, type SlashCommand } from "@/kernel";
import { isComposing, isSubmit } from "@/lib/keys";
import { baseName } from "@/lib/paths";
import { useEarlyKey } from "@/lib/useEarlyKey";
import { plain, type Range, written } from "./content";
import type { OwnCommand } from "./ownCommands";
import { strings } from "./strings";
import type { EditorState } from "./useEditor";

const MOST_FILES = 30;
/** No path or command is longer, so a keystroke never searches more of the draft. */
const REACH = 300;

export interface Suggestion {
  kind: "file" | "harness" | "session" | "command" | "choice";
  name: string;
  /** The letters of the name that were typed, by code point. */
  marked?: number[];
  hint?: string | null;
  detail?: string | null;
  /** At the end of its row. */
  aside?: string;
  current?: boolean;
  run(): void;
  /** What Tab does, where that is not `run`. */
  complete?(): void;
}

type Trigger = { query: string; range: Range } & (
  | { kind: "file" | "reference" | "command" }
  | { kind: "choice"; command: Extract<OwnCommand, { hint: string }> }
);

function triggerOf({ content, selection }: EditorState, own: OwnCommand[]): Trigger | null {
  if (content.text.length < REACH) {
    const [, name, words] = /^\/(\S+)\s(.*)\s*$/.exec(written(content).text) ?? [];
    const command = own.find((command) => command.name === name?.toLowerCase());
    const range = { start: 0, end: content.text.length };
    if (command && "choices" in command) return { kind: "choice", command, query: words?.trim() ?? "", range };
  }
  const { start, end } = selection;
  if (start !== end) return null;
  const before = content.text.slice(Math.max(0, end - REACH), end);
  if (end < REACH && /^\/[^\s/]*$/.test(before))
    return { kind: "command", query: before.slice(1), range: { start: 0, end } };
  // Not in an address such as a@b.c; but Chinese puts no space before it.
  const file = /(?:^|[^\w@./-])@(\S*)$/.exec(before)?.[1];
  const query = file ?? referenceQuery(before);
  if (query === undefined) return null;
  return { kind: file === undefined ? "reference" : "file", query, range: { start: end - query.length - 1, end } };
}

/** Names that start with the query come before those that only hold it. */
function matching<T extends { name: string }>(named: T[], query: string): T[] {
  const position = ({ name }: T) => name.toLowerCase().indexOf(query.toLowerCase());
  return named.filter((one) => position(one) >= 0).toSorted((a, b) => position(a) - position(b));
}

interface Sources {
  cwd: string | null;
  session: SessionId | null;
  own: OwnCommand[];
  /** Null where there is no harness to ask. */
  options: UseQueryResult<HarnessOptions> | null;
  enabled: boolean;
  /** `#` offers harnesses too. */
  delegating: boolean;
}

export type Suggestions = ReturnType<typeof useSuggestions>;

/** What is offered for the `@`, `#` or `/` at the caret. */
export function useSuggestions(editor: EditorState, { cwd, session, own, options, enabled, delegating }: Sources) {
  const t = useStrings(strings);
  const found = enabled ? triggerOf(editor, own) : null;
  const place = found && `${found.kind} ${found.range.start}`;
  const [dismissed, setDismissed] = useState<string | null>(null);
  if (dismissed !== null && dismissed !== place) setDismissed(null);
  const trigger = place === dismissed ? null : found;

  const fileQuery = trigger?.kind === "file" && cwd !== null ? trigger.query : null;
  const files = useQuery({
    queryKey: ["mention", cwd, fileQuery],
    queryFn: () => commands.filesFind(cwd ?? "", fileQuery ?? "", MOST_FILES),
    enabled: fileQuery !== null,
    placeholderData: fileQuery === null ? undefined : keepPreviousData,
    gcTime: 0,
  });

  const references = useReferences(trigger?.kind === "reference" ? trigger.query : null, session, delegating);

  function fileSuggestion({ path, matched }: FileMatch, range: Range): Suggestion {
    const name = baseName(path);
    const text = /\s/.test(path) ? `@"${path}"` : `@${path}`;
    const run = () => editor.addChip({ text, label: name, source: { type: "file", path } }, range);
    const folder = path.slice(0, path.lastIndexOf(name));
    const marked = matched.map((index) => index - [...folder].length);
    return { kind: "file", name, marked, detail: folder.slice(0, -1), run };
  }

  function carryOut(command: { run(): void }, range: Range) {
    editor.replace(range, plain(""));
    command.run();
  }

  function commandSuggestion(command: OwnCommand | SlashCommand, range: Range): Suggestion {
    const name = `/${command.name}`;
    const addChip = () => editor.addChip({ text: name, label: name, source: { type: "command" } }, range);
    const shown = { kind: "command", name, detail: command.description } as const;
    if ("argument_hint" in command) return { ...shown, hint: command.argument_hint, run: addChip };
    if ("run" in command) return { ...shown, run: () => carryOut(command, range) };
    // Words that already follow the name are its arguments.
    const [first] = command.bare && range.end === editor.content.text.length ? command.choices("") : [];
    return { ...shown, hint: command.usage, complete: addChip, run: first ? () => carryOut(first, range) : addChip };
  }

  function suggest(trigger: Trigger): Suggestion[] {
    const { query, range } = trigger;
    if (trigger.kind === "choice") {
      const choices = trigger.command.choices(query);
      return choices.map((choice) => ({ ...choice, kind: "choice", run: () => carryOut(choice, range) }));
    }
    if (trigger.kind === "reference") return references.suggest((chip) => editor.addChip(chip, range));
    if (trigger.kind === "file") return (files.data?.files ?? []).map((file) => fileSuggestion(file, range));
    const theirs = options?.data?.commands.filter(({ name }) => !own.some((ours) => ours.name === name)) ?? [];
    return matching([...own, ...theirs], query).map((command) => commandSuggestion(command, range));
  }

  const list = useOptionList(trigger ? suggest(trigger) : [], `${place} ${trigger?.query}`, ({ run }) => run());

  function view() {
    if (!trigger) return null;
    if (trigger.kind === "choice")
      return { label: trigger.command.description, nothing: trigger.command.hint, loading: "", source: null };
    if (trigger.kind === "command")
      return { label: t.commands, nothing: t.noCommands, loading: t.askingCommands, source: options };
    if (trigger.kind === "reference") return references.view;
    const nothing = cwd === null ? t.noProject : t.noFiles;
    return { label: t.files, nothing, loading: t.findingFiles, source: cwd === null ? null : files };
  }

  // The list still answers an earlier query.
  const searching = references.view.source.isFetching && list.active?.kind !== "harness";
  const behind = (fileQuery !== null && files.isFetching) || searching;
  const pick = (key: string) => ((key === "Tab" && list.active?.complete) || list.active?.run)?.();
  const noteKey = useEarlyKey(trigger ? `${place} ${trigger.query}` : "", behind, pick);

  /** Returns whether the key was the list's. */
  function handleKey(event: KeyboardEvent): boolean {
    if (!trigger || isComposing(event)) return false;
    const picks = isSubmit(event) || (event.key === "Tab" && !event.shiftKey && list.active !== undefined);
    if (event.key === "Escape") setDismissed(place);
    else if (!picks) return list.handleKey(event);
    else if (behind) noteKey(event.key);
    else if (list.active) pick(event.key);
    else if (trigger.kind !== "choice") return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }

  // The Send button must not hand one of our own commands to the harness.
  const named = trigger?.kind === "command" && own.some(({ name }) => `/${name}` === editor.content.text.toLowerCase());
  return { view: view(), list, handleKey, choosing: trigger?.kind === "choice" || named };
}
