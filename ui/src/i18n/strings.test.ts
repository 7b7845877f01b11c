import { expect, test } from "vitest";
import type { Locale, Phrases } from ".";

const tables = import.meta.glob<Record<Locale, Phrases>>("../**/strings.ts", { eager: true, import: "strings" });

/** Every phrase by its path. A function is given "low", which will do for a name, a count or an effort. */
function flatten(phrases: Phrases, prefix = ""): [string, string][] {
  return Object.entries(phrases).flatMap(([key, phrase]): [string, string][] => {
    if (typeof phrase === "object") return flatten(phrase, `${prefix}${key}.`);
    return [
      [prefix + key, typeof phrase === "string" ? phrase : phrase(...(Array(phrase.length).fill("low") as never[]))],
    ];
  });
}

test.each(Object.entries(tables))("%s has Chinese for every English phrase", (_, { en, zh }) => {
  const paths = (phrases: Phrases) => flatten(phrases).map(([path]) => path);
  expect(paths(zh).sort()).toEqual(paths(en).sort());
  // A phrase of nothing but signs and values, such as "3 / 8", has no words to translate.
  const untranslated = (phrase: string) =>
    !/\p{Script=Han}/u.test(phrase) && /^$|[a-z]/i.test(phrase.replaceAll("low", "0"));
  expect(flatten(zh).filter(([, phrase]) => untranslated(phrase))).toEqual([]);
});

test("no component has words of its own", () => {
  const sources = import.meta.glob<string>(["../**/*.tsx", "!../**/*.test.tsx"], {
    eager: true,
    query: "?raw",
    import: "default",
  });
  const literal = /\b(?:aria-label|label|title|placeholder|alt)="[A-Z][^"]*"|>\s*[A-Z][a-z]+(?: [a-z]+)*[.…]?\s*<\//g;
  expect(Object.keys(sources).length).toBeGreaterThan(0);
  expect(
    Object.entries(sources).flatMap(([file, source]) => source.match(literal)?.map((text) => [file, text]) ?? []),
  ).toEqual([]);
});
