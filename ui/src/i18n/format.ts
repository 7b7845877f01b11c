import type { Locale } from ".";

const UNITS = {
  en: { second: "s", minute: "m", hour: "h", day: "d", now: "now" },
  zh: { second: " 秒", minute: " 分钟", hour: " 小时", day: " 天", now: "刚刚" },
};

export function formatDuration(milliseconds: number, locale: Locale): string {
  const { second, minute, hour } = UNITS[locale];
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}${second}`;
  if (minutes < 60) return `${minutes}${minute} ${seconds % 60}${second}`;
  return `${Math.floor(minutes / 60)}${hour} ${minutes % 60}${minute}`;
}

/** How long ago, in its largest unit alone. */
export function formatAge(milliseconds: number, locale: Locale): string {
  const { now, minute, hour, day } = UNITS[locale];
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return now;
  if (minutes < 60) return `${minutes}${minute}`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}${hour}`;
  return `${Math.floor(minutes / (24 * 60))}${day}`;
}

const oneDecimal = (value: number) => Number(value.toFixed(1));

export function formatTokens(count: number): string {
  if (count < 1000) return `${count}`;
  return count < 999_950 ? `${oneDecimal(count / 1e3)}k` : `${oneDecimal(count / 1e6)}M`;
}

export function formatBytes(bytes: number): string {
  return bytes < 999_500 ? `${Math.max(1, Math.round(bytes / 1e3))} kB` : `${oneDecimal(bytes / 1e6)} MB`;
}

export const formatCost = (dollars: number) =>
  `$${dollars < 0.1 ? Number(dollars.toPrecision(2)) : dollars.toFixed(2)}`;
