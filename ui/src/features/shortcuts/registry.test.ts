import { expect, test } from "vitest";
import page from "../../../../docs/shortcuts.md?raw";
import { isForTyping, parseChord } from "./chords";
import { everyAction } from "./registry";

const repeated = (values: string[]) => values.filter((value, index) => values.indexOf(value) < index);

test("ids and default shortcuts are distinct, and every shortcut can be pressed", () => {
  const chords = everyAction.flatMap(({ keys }) => keys ?? []);
  expect([...repeated(everyAction.map(({ id }) => id)), ...repeated(chords)]).toEqual([]);
  expect(chords.filter((chord) => parseChord(chord) !== chord || isForTyping(chord, true))).toEqual([]);
});

test("every action has a Chinese label", () => {
  expect(everyAction.filter(({ label }) => !/\p{Script=Han}/u.test(label("zh"))).map(({ id }) => id)).toEqual([]);
});

test("the manual lists every action (repair it with `npm test -- -u`)", async () => {
  const rows = everyAction
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
    .map(({ id, label, keys }) => `| ${label("en")} | ${keys ? `\`${keys}\`` : ""} | \`${id}\` |\n`);
  const head = "| action | default | id |\n| --- | --- | --- |\n";
  const fresh = page.slice(0, page.indexOf(head)) + head + rows.join("");
  await expect(fresh).toMatchFileSnapshot("../../../../docs/shortcuts.md");
});
