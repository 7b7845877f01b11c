import { expect, test } from "vitest";
import { pages } from "./chinese";
import { errorMakersIn, hasWords, textsIn } from "./rustTexts";
import { PLACE, translator } from "./templates";

const entries = Object.values(pages).flatMap((page) => Object.entries(page));
const catalog = Object.fromEntries(entries);

const sources = import.meta.glob<string>(
  [
    "../../../../crates/*/src/**/*.rs",
    "../../../../src-tauri/src/**/*.rs",
    "!../../../../crates/{fuzz,testkit,xtask}/**",
    "!../../../../**/{tests/**,*tests.rs,testing.rs,fuzz.rs}",
  ],
  { eager: true, query: "?raw", import: "default" },
);

const crateOf = (file: string) => file.match(/([\w-]+)\/src\//)?.[1];
const makers = Object.entries(sources).flatMap(([file, source]) =>
  errorMakersIn(source).map((name) => ({ name, crate: crateOf(file) })),
);
const texts = Object.entries(sources).flatMap(([file, source]) => {
  const own = makers.filter(({ crate }) => crate === crateOf(file)).map(({ name }) => name);
  return textsIn(source, own).map((text) => ({ ...text, crate: crateOf(file) }));
});

test("each error that can reach the window has its Chinese", () => {
  const needed = texts.filter(({ template, inError, crate }) => inError && crate !== "cli" && hasWords(template));
  expect(needed.length).toBeGreaterThan(1000);
  const missing = needed.filter(({ template }) => !(template in catalog));
  expect(missing.map(({ crate, template }) => `zh/${crate}.json: ${JSON.stringify(template)}`)).toEqual([]);
});

test("each template is still in the kernel, and in the catalog once", () => {
  const said = new Set(texts.map(({ template }) => template));
  // No string of the kernel's has these: others word them, or they are put together from pieces.
  for (const english of Object.keys({ ...pages["./zh/system.json"], ...pages["./zh/joined.json"] })) said.add(english);
  expect(entries.map(([english]) => english).filter((english) => !said.delete(english))).toEqual([]);
});

test("a translation is Chinese, and keeps each value and command", () => {
  const places = (text: string) => [...new Set([...text.matchAll(PLACE)].map(([, index]) => index))].sort().join();
  const commands = (text: string) => text.match(/`[^`]+`/g) ?? [];
  const wrong = entries.filter(
    ([english, chinese]) =>
      (hasWords(english) && !/\p{Script=Han}/u.test(chinese)) ||
      // A value that only makes an English plural is left out.
      places(
        english.replace(/(?<=[a-z])\{\d+\}(?= |$)/g, (end) =>
          chinese.replaceAll(":phrase", "").includes(end) ? end : "",
        ),
      ) !== places(chinese) ||
      commands(english).some((command) => !chinese.includes(command)),
  );
  expect(wrong).toEqual([]);
});

test("no template is taken for another", () => {
  const translate = translator(catalog);
  const fill = (template: string) => template.replace(PLACE, (_, index: string) => `value${index}`);
  const wrong = entries
    .filter(([english]) => /[a-z]/i.test(english))
    .map(([english, chinese]) => ({ english, wanted: fill(chinese), got: translate(fill(english)) }))
    .filter(({ wanted, got }) => got !== wanted);
  expect(wrong).toEqual([]);
});
