import type { TokenizerExtension } from "marked";

export interface MathToken {
  type: "math";
  raw: string;
  tex: string;
  display: boolean;
}

const BLOCK = /^ {0,3}(?:\$\$((?:[^$]|\$(?!\$)){1,4000})\$\$|\\\[(\s[\s\S]{1,4000}?)\\\])[ \t]*(?=\n|$)/;
/** `\[1\]` is an escaped bracket, so a formula needs a space after its `\[`. */
const DISPLAY = /^(?:\$\$([^$]{1,4000})\$\$|\\\[(\s[\s\S]{1,4000}?)\\\])/;
/** Prices and shell variables are not formulas: no space lies inside either `$`, and no word follows the second. */
const INLINE = /^(?:\$(?![\s{(])([^$\n`]{0,500}[^$\s\\`/:])\$(?![\w{(])|\\\(([^\n]{1,500}?)\\\))/;

function read(pattern: RegExp, source: string): MathToken | undefined {
  const [raw, dollars, brackets] = pattern.exec(source) ?? [];
  return raw ? { type: "math", raw, tex: (dollars ?? brackets ?? "").trim(), display: pattern !== INLINE } : undefined;
}

export const mathSyntax: TokenizerExtension[] = [
  { name: "math", level: "block", tokenizer: (source) => read(BLOCK, source) },
  {
    name: "math",
    level: "inline",
    start: (source) => source.search(/\$|\\[([]/),
    tokenizer(source, before) {
      // As in the pattern `^end$`, though not in `CO$_2$`.
      const endsAWord = /^\$(?![_^\\])/.test(source) && /\w$/.test(before.at(-1)?.raw.slice(-1) ?? "");
      return read(DISPLAY, source) ?? (endsAWord ? undefined : read(INLINE, source));
    },
  },
];
