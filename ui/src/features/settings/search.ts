import { strings as intros } from "@/features/automation/strings";
import type { Locale } from "@/i18n";
import type { Action } from "@/lib/actions";
import { isAutomation, type SectionId } from "./page";
import { ROWS, type RowId } from "./sections/rows";
import { strings } from "./sections/strings";

export interface Entry {
  section: SectionId;
  /** With none, it is the section itself. */
  row?: string;
  label: Record<Locale, string>;
  /** Other words that find it. */
  more: string;
}

/** Whether the letters are the pinyin, in full or as initials, of some run of the text. */
export type SoundsLike = (text: string, letters: string) => boolean;

/** Its dictionary is large, so it loads with the first search. */
export async function loadPinyin(): Promise<SoundsLike> {
  const { match } = await import("pinyin-pro");
  return (text, letters) =>
    match(text.replace(/[^\p{Script=Han}]/gu, ""), letters, { continuous: true, v: true }) !== null;
}

const inBoth = (phrase: (locale: Locale) => string) => ({ en: phrase("en"), zh: phrase("zh") });

const introOf = (section: SectionId) => (isAutomation(section) ? `${intros.en[section]} ${intros.zh[section]}` : "");

export function entriesOf(actions: Action[]): Entry[] {
  const { en, zh } = strings;
  const sections = Object.entries(ROWS) as [SectionId, RowId[]][];
  return [
    ...sections.flatMap(([section, rows]) => [
      { section, label: inBoth((locale) => strings[locale].sections[section]), more: introOf(section) },
      ...rows.map((row) => ({
        section,
        row,
        label: inBoth((locale) => strings[locale].rows[row].label),
        more: [row, en.rows[row].help, zh.rows[row].help, en.sections[section], zh.sections[section]].join(" "),
      })),
    ]),
    ...actions.map(
      ({ id, label }): Entry => ({ section: "shortcuts", row: `shortcut.${id}`, label: inBoth(label), more: "" }),
    ),
  ];
}

/** Either language finds an entry, whichever is shown. Labels count before explanations, and shortcuts come last. */
export function findSettings(entries: Entry[], query: string, soundsLike?: SoundsLike): Entry[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return [];
  const letters = words.join("");
  const holds = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const sounds = (text: string) => /^[a-z]{2,}$/.test(letters) && soundsLike?.(text, letters);
  const tests: ((entry: Entry) => unknown)[] = [
    ({ label }) => words.every((word) => ` ${label.en}`.toLowerCase().includes(` ${word}`)),
    ({ label }) => sounds(label.zh),
    ({ label }) => holds(`${label.en} ${label.zh}`),
    ({ label, more }) => holds(`${label.en} ${label.zh} ${more}`) || (letters.length > 4 && sounds(more)),
  ];
  const found = [...new Set(tests.flatMap((test) => entries.filter(test)))];
  const isShortcut = ({ section, row }: Entry) => Number(section === "shortcuts" && row !== undefined);
  return found.sort((one, other) => isShortcut(one) - isShortcut(other));
}
