// A chord is a key with its modifiers, spelt one way: `Mod+Alt+Shift+K`. Every function here is pure.

export const MAC = typeof navigator !== "undefined" && navigator.userAgent.includes("Macintosh");

/** `Ctrl` is apart from `Mod` only on macOS, and `Meta` only elsewhere. */
const MODIFIERS = ["Mod", "Ctrl", "Meta", "Alt", "Shift"] as const;
type Modifier = (typeof MODIFIERS)[number];

const NAMED = "Enter Tab Space Backspace Delete Escape Home End PageUp PageDown Insert Up Down Left Right Plus";
const FUNCTION_KEY = /^F(?:[1-9]|1\d|2[0-4])$/;

/** What the US layout types at each place, without and with Shift. */
const US_MARKS: Record<string, string> = {
  Backquote: "`~",
  Minus: "-_",
  Equal: "=+",
  BracketLeft: "[{",
  BracketRight: "]}",
  Backslash: "\\|",
  Semicolon: ";:",
  Quote: "'\"",
  Comma: ",<",
  Period: ".>",
  Slash: "/?",
};

function keyNamed(name: string): string | undefined {
  if (name === " ") return "Space";
  if (name === "+") return "Plus";
  const upper = name.toUpperCase();
  // "ß" in capitals is two letters.
  if (name.length === 1) return upper.length === 1 ? upper : name;
  if (FUNCTION_KEY.test(upper)) return upper;
  return NAMED.split(" ").find((key) => key.toUpperCase() === upper.replace(/^ARROW/, ""));
}

function modifierNamed(name: string, mac: boolean): Modifier | undefined {
  const lower = name.toLowerCase();
  if (lower === "ctrl" || lower === "control") return mac ? "Ctrl" : "Mod";
  if (lower === "cmd" || lower === "meta" || lower === "super") return mac ? "Mod" : "Meta";
  return lower === "option" ? "Alt" : MODIFIERS.find((modifier) => modifier.toLowerCase() === lower);
}

const spell = (held: (Modifier | false | undefined)[], key: string) =>
  [...MODIFIERS.filter((modifier) => held.includes(modifier)), key].join("+");

/** The chord that someone wrote, such as `ctrl+shift+k`, or null if it is none. */
export function parseChord(text: string, mac = MAC): string | null {
  const parts = text.split(/\+(?!$)/).map((part) => part.trim());
  const key = keyNamed(parts.pop() ?? "");
  const held = parts.map((part) => modifierNamed(part, mac));
  return key && !held.includes(undefined) ? spell(held, key) : null;
}

export type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey"> &
  Partial<Pick<KeyboardEvent, "isComposing" | "keyCode" | "getModifierState">>;

/**
 * The chords that a key press may mean, the likeliest first. A Latin letter or a mark is what the layout says it is.
 * Digits, other scripts, and what Option makes of a letter go by the key's place.
 */
export function chordsOf(press: KeyPress, mac = MAC): string[] {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey } = press;
  // Autofill sends key events that name no key.
  if (!key || press.isComposing || press.keyCode === 229) return [];
  // Windows reports AltGr, which types characters, as Ctrl and Alt.
  if (!mac && press.getModifierState?.("AltGraph")) return [];

  const held: (Modifier | false)[] = [ctrlKey && (mac ? "Ctrl" : "Mod"), metaKey && (mac ? "Mod" : "Meta")];
  const chord = (name: string | undefined, shift = shiftKey) => {
    const known = name && keyNamed(name);
    return known ? [spell([...held, altKey && "Alt", shift && "Shift"], known)] : [];
  };
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1] ?? US_MARKS[code]?.[0];

  if (/^[a-z]$/i.test(key) || !place) return chord(key);
  if (code.startsWith("Digit")) return [...new Set([...chord(place), ...chord(key, false)])];
  if (mac && altKey) return chord(place);
  if (/^[!-~]$/.test(key)) {
    const unshifted = US_MARKS[code]?.[1] === key && shiftKey ? place : key;
    // Some layouts need Shift for a mark that has a key of its own on others.
    return [...new Set([...chord(unshifted), ...chord(key, false)])];
  }
  return /^\p{Script=Latin}$/u.test(key) ? [...chord(key), ...chord(place)] : chord(place);
}

function partsOf(chord: string): { held: string[]; key: string } {
  const held = chord.split("+");
  return { key: held.pop() ?? "", held };
}

/** Whether a chord is needed for typing or editing text, and so cannot be a shortcut. */
export function isForTyping(chord: string, mac = MAC): boolean {
  const { held, key } = partsOf(chord);
  if (FUNCTION_KEY.test(key)) return false;
  const typesAlone = held.every((modifier) => modifier === "Shift" || (mac && modifier === "Alt"));
  return typesAlone || /^Mod\+(?:[ACVXZ]|Enter|Shift\+[VZ])$/.test(chord);
}

/** Whether a program in a terminal should get the chord: all but those with Cmd, or with Ctrl and another modifier. */
export function isForShell(chord: string, mac = MAC): boolean {
  const { held } = partsOf(chord);
  if (held.includes(mac ? "Mod" : "Meta")) return false;
  return !(held.includes(mac ? "Ctrl" : "Mod") && held.length > 1);
}

const ARROWS = { Up: "↑", Down: "↓", Left: "←", Right: "→", Plus: "+", Escape: "Esc" };
const MAC_SIGNS = { Ctrl: "⌃", Alt: "⌥", Shift: "⇧", Mod: "⌘", Enter: "↩", Backspace: "⌫", Delete: "⌦" };

/** A chord as this system writes it: `⇧⌘F` or `Ctrl+Shift+F`. */
export function labelOf(chord: string, mac = MAC): string {
  const { held, key } = partsOf(chord);
  const signs: Record<string, string> = { ...ARROWS, ...(mac ? MAC_SIGNS : { Mod: "Ctrl" }) };
  const ordered = mac ? Object.keys(MAC_SIGNS).filter((modifier) => held.includes(modifier)) : held;
  return [...ordered, key].map((part) => signs[part] ?? part).join(mac ? "" : "+");
}
