import { openSession } from "@/features/panes/store";
import { strings as sessionStrings } from "@/features/session/strings";
import { getSettings } from "@/features/settings/settings";
import { useLocale } from "@/i18n";
import { commands, type HarnessInfo, host, type Session, type SessionId } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { type News, newsReader } from "./news";
import { isWatched } from "./reading";
import { strings } from "./strings";

/** Time for a terminal or another window that shows the session to mark it read, which calls the news off. */
const PAUSE = 600;

const pending = new Map<SessionId, number>();
const readNews = newsReader(Date.now());

/** For a change that the user makes, which is no news. */
export const takeAsKnown = (session: Session) => void readNews(session);

/** It carries the redacted title and nothing that a model wrote, since it may show on a locked screen. */
async function notify({ id, title, config, workflow }: Session, news: News) {
  const locale = useLocale.getState();
  const harness = queryClient.getQueryData<HarnessInfo[]>(["harnesses"])?.find(({ id }) => id === config.harness);
  await host.notify({
    session: id,
    title: (await commands.textRedact(title)) || sessionStrings[locale].untitled,
    body: strings[locale].news[news](workflow ? sessionStrings[locale].workflow : (harness?.name ?? config.harness)),
  });
}

export function notifyOf(session: Session) {
  // A subagent asks through its parent.
  if (session.parent !== null) return;
  const { id, unread, state } = session;
  const news = readNews(session);
  if (news || (!unread && state !== "waiting")) {
    clearTimeout(pending.get(id));
    pending.delete(id);
  }
  const { asks, finished } = getSettings().notifications;
  if (!news || isWatched(id) || !(news === "asks" ? asks : finished)) return;
  const timer = setTimeout(() => {
    pending.delete(id);
    // If the system shows none, the list of what needs the user still has it.
    if (!isWatched(id)) notify(session, news).catch(() => {});
  }, PAUSE);
  pending.set(id, timer);
}

export async function openNotified(id: SessionId) {
  openSession(id, (await commands.sessionPage(id, null, 1)).session.cwd);
}
