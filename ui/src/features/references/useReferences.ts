import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { NewChip } from "@/features/composer/content";
import type { Suggestion } from "@/features/composer/useSuggestions";
import { useHarnesses } from "@/features/harnesses/queries";
import { useLocale, useStrings } from "@/i18n";
import { formatAge } from "@/i18n/format";
import { commands, type SessionId } from "@/kernel";
import { baseName } from "@/lib/paths";
import { strings } from "./strings";
import { wordsOf } from "./trigger";

/** The sessions that the `#` list offers, after the harnesses if it is `delegating`. With a null query, the list is shut. */
export function useReferences(query: string | null, current: SessionId | null, delegating: boolean) {
  const t = useStrings(strings);
  const locale = useLocale();
  const source = useQuery({
    queryKey: ["references", current, query],
    queryFn: () => commands.referenceFind(wordsOf(query ?? ""), current),
    enabled: query !== null,
    placeholderData: query === null ? undefined : keepPreviousData,
    gcTime: 0,
  });

  const catalog = useHarnesses().data;
  const harnesses = (add: (chip: NewChip) => void) =>
    (delegating && catalog ? catalog : [])
      .filter(
        ({ id, name, installed }) =>
          installed && ` ${id} ${name}`.toLowerCase().includes(` ${wordsOf(query ?? "").toLowerCase()}`),
      )
      .map(
        ({ id, name }): Suggestion => ({
          kind: "harness",
          name,
          detail: t.delegate,
          run: () => add({ text: `#[${name}]`, label: name, source: { type: "harness", harness: id } }),
        }),
      );

  const sessions = (add: (chip: NewChip) => void) =>
    (source.data ?? []).map(
      ({ session, label, text, snippet }): Suggestion => ({
        kind: "session",
        name: label,
        detail: snippet && snippet.before + snippet.matched + snippet.after,
        aside: `${baseName(session.worktree?.project ?? session.cwd)} · ${formatAge(Date.now() - session.updated_at, locale)}`,
        run: () => add({ text, label, source: { type: "session", session: session.id } }),
      }),
    );

  const suggest = (add: (chip: NewChip) => void) => [...harnesses(add), ...sessions(add)];
  return { suggest, view: { label: delegating ? t.both : t.sessions, nothing: t.nothing, loading: t.finding, source } };
}
