import type { Locale } from "@/i18n";

/** Always with its date and its time of day. Without `zone`, in this machine's. */
export function formatTime(at: number, locale: Locale, zone?: string | null): string {
  const year = new Date(at).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = { year, weekday: "short", month: "short", day: "numeric" } as const;
  const parts = { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  try {
    return new Date(at).toLocaleString(locale, { ...parts, timeZone: zone ?? undefined });
  } catch {
    // The system may know a zone that the browser does not.
    return new Date(at).toLocaleString(locale, { ...parts, timeZoneName: "short" });
  }
}
