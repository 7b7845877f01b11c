// A delegate's own session, as it is seen from its parent's timeline.

import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useStore } from "zustand";
import { ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { LiveContext, useLive, useLiveSession, useLog } from "@/features/session/live";
import { ACTION_ICONS } from "@/features/timeline/Call";
import { Line } from "@/features/timeline/Line";
import { RowView } from "@/features/timeline/RowView";
import { buildRows } from "@/features/timeline/rows";
import { CallWords } from "@/features/timeline/ToolItem";
import { TimelineView, useView, ViewContext } from "@/features/timeline/view";
import { useStrings } from "@/i18n";
import type { SessionId } from "@/kernel";
import { strings } from "./strings";

const MOST_ROWS = 60;

/** Follows the end of a session for its children. */
export function Following({ session, children }: { session: SessionId; children: ReactNode }) {
  const live = useLiveSession(session);
  const loaded = useStore(live.store, ({ log }) => log !== null);
  const error = useStore(live.store, (state) => state.error);
  // It opens where its own pane was left.
  useEffect(() => {
    if (loaded) live.jump(null).catch(toastError);
  }, [live, loaded]);
  if (loaded) return <LiveContext value={live}>{children}</LiveContext>;
  return error ? <ErrorNote error={error} /> : <Loading className="h-7" />;
}

/** What it is doing now, in one line. */
export function Activity() {
  const t = useStrings(strings);
  const item = useLog((log) => log.items.at(-1));
  const said = useLog((log) => (item?.kind.type === "message" ? log.texts.get(item.id)?.slice(-300) : ""));
  if (item?.kind.type === "tool") {
    return (
      <Line icon={ACTION_ICONS[item.kind.call.action]}>
        <CallWords item={item} call={item.kind.call} />
      </Line>
    );
  }
  const line = said?.trim().split("\n").at(-1) || (item?.kind.type === "reasoning" ? t.thinking : t.working);
  return <p className="truncate text-caption text-faint leading-7">{line}</p>;
}

export function Transcript({ name }: { name: string }) {
  const live = useLive();
  const [view] = useState(() => new TimelineView(live));
  return (
    <ViewContext value={view}>
      <Rows name={name} />
    </ViewContext>
  );
}

function Rows({ name }: { name: string }) {
  const t = useStrings(strings);
  const items = useLog((log) => log.items);
  const olderBefore = useLog((log) => log.olderBefore);
  const toggled = useView((state) => state.toggled);
  // With no turns there are no turns' ends, whose undo belongs in the session's own pane.
  const rows = useMemo(
    () => buildRows({ items, turns: [], olderBefore, newerFrom: null }, toggled),
    [items, olderBefore, toggled],
  );
  return (
    <section
      aria-label={t.conversation(name)}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      // Reversed, it stays at its end as it grows.
      className="flex max-h-96 flex-col-reverse overflow-y-auto -outline-offset-2"
    >
      <div>
        {(olderBefore !== null || rows.length > MOST_ROWS) && <p className="py-2 text-faint text-small">{t.earlier}</p>}
        {rows.slice(-MOST_ROWS).map((row) => (
          <RowView key={row.key} row={row} nested />
        ))}
      </div>
    </section>
  );
}
