import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Command, Folder, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { OptionList, useOptionList } from "@/components/OptionList";
import { focusedSession } from "@/features/panes/shown";
import { openSession, startNewSession } from "@/features/panes/store";
import { useProjects } from "@/features/projects/queries";
import { showSearch } from "@/features/search/actions";
import { Keys } from "@/features/shortcuts/Keys";
import { isEnabled, runAction, useActions } from "@/features/shortcuts/shortcuts";
import { SessionLabel } from "@/features/sidebar/SessionLabel";
import { useSessions } from "@/features/sidebar/sessions";
import { strings as sidebarStrings } from "@/features/sidebar/strings";
import { useLocale, useStrings } from "@/i18n";
import { commands, type Session } from "@/kernel";
import type { Action } from "@/lib/actions";
import { useEarlyKey } from "@/lib/useEarlyKey";
import { Finder } from "./Finder";
import type { OverlayProps } from "./overlays";
import { rank } from "./rank";
import { strings } from "./strings";

const RECENT_SESSIONS = 4;
const MOST_OF_A_KIND = 8;

/** What comes first while nothing is typed: the main things that Reins does, some of which have no button. */
const LEADING = [
  "session.new",
  "search.show",
  "files.go_to",
  "review.show",
  "undo.turn",
  "session.handoff",
  "compare.start",
  "team.build",
  "settings.open",
];

const leadingFirst = (actions: Action[]) => [
  ...new Set([...LEADING.flatMap((id) => actions.filter((action) => action.id === id)), ...actions]),
];

interface Entry {
  row: ReactNode;
  run(): unknown;
}

const entry = (Icon: typeof Folder, label: string, run: () => unknown, hint?: ReactNode): Entry => ({
  run,
  row: (
    <>
      <Icon className="mx-px text-soft" />
      <span className="truncate py-0.5">{label}</span>
      {hint}
    </>
  ),
});

/** Recent sessions match by any part of their title; the index adds older ones. */
function useTitled(query: string): { titled: Session[]; loading: boolean } {
  const { list } = useSessions("current");
  const recent = list.data?.sessions.filter(({ turns, team, workflow }) => turns > 0 || team || workflow) ?? [];
  const { data: hits = [], isLoading } = useQuery({
    queryKey: ["titles", query],
    queryFn: () => commands.sessionSearch(query, MOST_OF_A_KIND),
    enabled: query !== "",
    gcTime: 0,
  });
  const loading = list.isLoading || isLoading;
  if (!query)
    return { titled: recent.filter(({ id }) => id !== focusedSession()?.id).slice(0, RECENT_SESSIONS), loading };
  const found = rank(recent, query, ({ title }) => [title]);
  const older = hits.filter(({ item, session }) => item === null && !found.some(({ id }) => id === session.id));
  return { titled: [...found, ...older.map(({ session }) => session)].slice(0, MOST_OF_A_KIND), loading };
}

function useEntries(query: string, titled: Session[]): Entry[] {
  const locale = useLocale();
  const t = useStrings(strings);
  const { newSessionIn } = useStrings(sidebarStrings);
  // As they stood when the palette opened, with the focus still where the user was working.
  const [enabled] = useState(() => useActions.getState().filter((it) => it.id !== "palette.show" && isEnabled(it)));
  const projects = useProjects().data ?? [];

  const sessions = titled.map((session) => ({
    row: (
      <span className="flex min-w-0 flex-1 items-center gap-2 py-0.5">
        <SessionLabel session={session} />
      </span>
    ),
    run: () => openSession(session.id, session.cwd),
  }));
  const found = query ? rank(enabled, query, ({ label }) => [label("en"), label("zh")]) : leadingFirst(enabled);
  const actions = found.map((action) =>
    entry(action.icon ?? ChevronRight, action.label(locale), () => runAction(action), <Keys action={action.id} />),
  );
  if (!query) return [...sessions, ...actions];

  const starts = rank(projects, query, ({ name }) => [name])
    .slice(0, MOST_OF_A_KIND)
    .map(({ name, path }) => entry(Folder, newSessionIn(name), () => startNewSession({ cwd: path })));
  return [...actions, ...sessions, ...starts, entry(Search, t.searchFor(query), () => showSearch(query))];
}

export function Palette({ close }: OverlayProps) {
  const t = useStrings(strings);
  const [query, setQuery] = useState("");
  const { titled, loading } = useTitled(query.trim());
  const choose = ({ run }: Entry) => close().then(run);
  const list = useOptionList(useEntries(query.trim(), titled), query, choose);
  // The offer to search is all there is so far, and a session may yet come before it.
  const behind = loading && list.options.length === 1;
  const noteEnter = useEarlyKey(query, behind, () => list.active && choose(list.active));
  return (
    <Finder
      label={t.palette}
      icon={Command}
      placeholder={t.placeholder}
      query={query}
      onQuery={setQuery}
      onEarlyEnter={behind ? noteEnter : undefined}
      list={list}
      onClose={close}
    >
      <OptionList tall list={list} label={t.palette}>
        {({ row }) => row}
      </OptionList>
    </Finder>
  );
}
