import { useQuery } from "@tanstack/react-query";
import { getSettings } from "@/features/settings/settings";
import { useLocale } from "@/i18n";
import { commands, host, type Schedule, type ScheduleChange } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { labels } from "./labels";

export const listing = { queryKey: ["schedules"], queryFn: () => commands.scheduleRead(null) };

const isHalted = ({ halt }: Schedule) => halt !== null && !halt.dismissed;

/** Those that their failures have switched off, of which the user has not yet taken note. */
export const useHalted = () => useQuery(listing).data?.schedules.filter(isHalted) ?? [];

export const refreshSchedules = () => queryClient.invalidateQueries({ queryKey: listing.queryKey });

export async function changeSchedule(change: ScheduleChange) {
  await commands.scheduleChange(change);
  await refreshSchedules();
}

const opened = Date.now();
const told = new Set<string>();

/** Reads them again, and notifies of any that has just been switched off. */
export async function hearOfSchedules() {
  await refreshSchedules();
  const { schedules } = await queryClient.fetchQuery({ ...listing, staleTime: Number.POSITIVE_INFINITY });
  for (const { id, draft, halt } of schedules.filter(isHalted)) {
    const news = `${id} ${halt?.at}`;
    if (!halt || halt.at < opened || told.has(news)) continue;
    told.add(news);
    if (!getSettings().notifications.asks) continue;
    const title = await commands.textRedact(draft.name);
    await host.notify({ session: "", title, body: labels[useLocale.getState()].halted });
  }
}
