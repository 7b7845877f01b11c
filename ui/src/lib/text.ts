/** Control sequences, strings such as titles and links, short escapes, and lone control characters. */
export const ESCAPES =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are made of them
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]P^_X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

export const withoutEscapes = (text: string) => text.replace(ESCAPES, "");

/** Matches these words as they are, in any letter case. */
export const literalPattern = (words: string) => new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");

/** A program's output without its escapes, and with only the last state of each line that it redrew. */
export function plainOutput(output: string): string {
  return withoutEscapes(output)
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .trimEnd();
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to reveal
const HIDDEN = /[\x00-\x08\x0b-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Spells out characters that hide or reorder text, so that a command reads as it will run. */
export const revealHidden = (text: string) =>
  text.replace(HIDDEN, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
