import { create } from "zustand";

export type Locale = "en" | "zh";

/** A phrase, a function that makes one, or a group of them. */
export type Phrases = { [key: string]: string | ((...values: never[]) => string) | Phrases };

/** The words of one feature. They live beside it in a `strings.ts`; a missing translation does not compile. */
export function defineStrings<T extends Phrases>(strings: { en: T; zh: NoInfer<T> }): Record<Locale, T> {
  return strings;
}

export const systemLocale = (): Locale => (navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en");

export const useLocale = create<Locale>(() => "en");

export function setLocale(locale: Locale) {
  useLocale.setState(locale, true);
  document.documentElement.lang = locale === "zh" ? "zh-CN" : "en";
}

export function useStrings<T>(strings: Record<Locale, T>): T {
  return strings[useLocale()];
}

/** An English count: "1 step", "2 steps". */
export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
