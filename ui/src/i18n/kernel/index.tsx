import type { ReactNode } from "react";
import { create } from "zustand";
import { launched } from "@/lib/launch";
import { type Locale, useLocale } from "..";

export type Translate = (text: string) => string;

const unchanged: Translate = (text) => text;
const useTranslate = create<Translate>(() => unchanged);

/** The catalog is large, so it follows the first frame. Until it comes, or if it does not, messages are in English. */
async function follow(locale: Locale) {
  const catalog = locale === "zh" ? await launched.then(() => import("./chinese")).catch(() => null) : null;
  if (locale === useLocale.getState()) useTranslate.setState(() => catalog?.toChinese ?? unchanged, true);
}
follow(useLocale.getState());
useLocale.subscribe(follow);

/** Puts a message of the kernel into the user's language. It is not for what a user, a model or a tool wrote. */
export const useKernelWords = () => useTranslate();

/** `useKernelWords`, outside a component. */
export const getKernelWords = () => useTranslate.getState();

interface KernelTextProps {
  text: string;
  as?: "p" | "span";
  /** Applied to the translation. */
  format?(text: string): ReactNode;
  className?: string;
}

/** A message of the kernel in the user's language, or else marked as English. */
export function KernelText({ text, as: Tag = "span", format = unchanged, className }: KernelTextProps) {
  const words = useKernelWords()(text);
  return (
    <Tag lang={words === text ? "en" : undefined} className={className}>
      {format(words)}
    </Tag>
  );
}
