import { expect, test } from "vitest";
import { chordsOf, isForShell, isForTyping, type KeyPress, labelOf, parseChord } from "./chords";

const NONE = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };
const ctrl = (key: string, code: string, more: Partial<KeyPress> = {}) =>
  chordsOf({ ...NONE, ctrlKey: true, key, code, ...more }, false);

test("a written chord is spelt one way, and nonsense is none", () => {
  const written = ["shift+ctrl+k", "Mod + ArrowUp", "Mod++", "f2", "Cmd+,", "", "Mod+", "Hyper+K", "Mod+Banana"];
  expect(written.map((text) => parseChord(text, false))).toEqual([
    ...["Mod+Shift+K", "Mod+Up", "Mod+Plus", "F2", "Meta+,"],
    ...[null, null, null, null],
  ]);
  expect(["Cmd+K", "Ctrl+K"].map((text) => parseChord(text, true))).toEqual(["Mod+K", "Ctrl+K"]);
});

test("a press means the same on other layouts", () => {
  expect(ctrl("k", "KeyV"), "Dvorak").toEqual(["Mod+K"]);
  expect(ctrl("л", "KeyK"), "Russian").toEqual(["Mod+K"]);
  expect(ctrl(",", "KeyM"), "AZERTY").toEqual(["Mod+,"]);
  expect(ctrl("&", "Digit1")[0], "AZERTY").toBe("Mod+1");
  expect(ctrl(".", "Comma", { shiftKey: true }), "AZERTY").toContain("Mod+.");
  expect(ctrl("/", "Digit7", { shiftKey: true }), "German").toContain("Mod+/");
  expect(ctrl("ü", "BracketLeft"), "German").toEqual(["Mod+Ü", "Mod+["]);
  expect(ctrl("}", "BracketRight", { shiftKey: true })[0], "US").toBe("Mod+Shift+]");
  expect(chordsOf({ ...NONE, metaKey: true, altKey: true, key: "∫", code: "KeyB" }, true)).toEqual(["Mod+Alt+B"]);
});

test("AltGr, an input method and a modifier alone are no chord", () => {
  expect(ctrl("{", "KeyB", { altKey: true, getModifierState: (key) => key === "AltGraph" })).toEqual([]);
  expect(ctrl("k", "KeyK", { isComposing: true })).toEqual([]);
  expect(ctrl("k", "KeyK", { keyCode: 229 })).toEqual([]);
  expect(ctrl("Control", "ControlLeft")).toEqual([]);
});

test("typing and the shell keep their keys", () => {
  const chords = ["K", "Shift+K", "F2", "Alt+K", "Mod+C", "Mod+K", "Mod+Shift+K"];
  expect(chords.filter((chord) => isForTyping(chord, false))).toEqual(["K", "Shift+K", "Mod+C"]);
  expect(chords.filter((chord) => !isForShell(chord, false))).toEqual(["Mod+Shift+K"]);
  expect(["Ctrl+K", "Mod+K"].filter((chord) => isForShell(chord, true))).toEqual(["Ctrl+K"]);
});

test("each system has its own way to write a chord", () => {
  expect([false, true].map((mac) => labelOf("Mod+Shift+Up", mac))).toEqual(["Ctrl+Shift+↑", "⇧⌘↑"]);
});
