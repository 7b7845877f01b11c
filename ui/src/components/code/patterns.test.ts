import { createCssVariablesTheme, createHighlighterCore } from "shiki/core";
import { createJavaScriptRegexEngine, defaultJavaScriptRegexConstructor } from "shiki/engine/javascript";
import { expect, test } from "vitest";
import { GRAMMARS } from "./grammars";
import { rewritten } from "./patterns";

const SAMPLES = {
  typescript: "export const 总数 = (café: Line[], n = 0x1f) => café.map(f<number>) ?? `a` + n; // 注释",
  python: 'def größe(名字, n=10):\n    return f"{名字!r}" + r"\\w" # note',
  rust: "pub fn total<'a>(lines: &'a [Line]) -> u32 { lines.len() as u32 + 1_000 }",
  shellscript: 'for f in *.txt; do echo "$f" 2>&1 | wc -l; done',
};

test.for(Object.entries(SAMPLES))(
  "rewritten patterns colour %s as the originals do",
  { timeout: 60_000 },
  async ([lang, code]) => {
    async function tokens(change: (pattern: string) => string) {
      const shiki = await createHighlighterCore({
        themes: [createCssVariablesTheme({ name: "plain" })],
        langs: [GRAMMARS[lang as keyof typeof SAMPLES]()],
        engine: createJavaScriptRegexEngine({
          regexConstructor: (pattern) => defaultJavaScriptRegexConstructor(change(pattern)),
        }),
      });
      return shiki.codeToTokensBase(code, { lang, theme: "plain", tokenizeTimeLimit: 0 });
    }
    expect(await tokens(rewritten)).toEqual(await tokens((pattern) => pattern));
  },
);
