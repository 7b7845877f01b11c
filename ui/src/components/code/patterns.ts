// Rewrites a grammar's Oniguruma patterns so that WebKit runs them rightly, and in little memory.

/** Latin, and the blocks that hold other scripts' letters, with the few marks that lie among them. */
const LETTERS = String.raw`A-Za-z\x{C0}-\x{1FFF}\x{3040}-\x{D7A3}`;

/** Each use of a Unicode class is a copy of its hundreds of ranges, and one grammar has thousands of uses. */
const SMALLER: Record<string, string> = {
  "[:alpha:]": LETTERS,
  "[:alnum:]": `0-9${LETTERS}`,
  "\\w": `[0-9_${LETTERS}]`,
  "\\d": "[0-9]",
};

export const rewritten = (pattern: string) =>
  pattern
    .replace(/\\.|\[:\w+:\]/g, (part) => SMALLER[part] ?? part)
    // WebKit takes `(^ +)?//` to match only at the start of a line, so comments after code went uncoloured.
    // A lookbehind says the same as the anchor, and is not misread.
    .replace(/^\(\^(?=[^()]*\)\?)/, "((?<!.)");
