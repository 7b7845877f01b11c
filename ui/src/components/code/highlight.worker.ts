import { createCssVariablesTheme, createHighlighterCoreSync } from "shiki/core";
import { createJavaScriptRegexEngine, defaultJavaScriptRegexConstructor } from "shiki/engine/javascript";
import { GRAMMARS } from "./grammars";
import type { HighlightJob, HighlightResult } from "./highlight";

// Colours are CSS variables, so a change of theme highlights nothing again.
const theme = createCssVariablesTheme({ name: "reins", variablePrefix: "--syntax-" });

/**
 * WebKit takes `(^ +)?//` to match only at the start of a line, so comments after code went uncoloured.
 * A lookbehind says the same as the anchor, and is not misread.
 */
const regexConstructor = (pattern: string) =>
  defaultJavaScriptRegexConstructor(pattern.replace(/^\(\^(?=[^()]*\)\?)/, "((?<!.)"));

// The content security policy allows no WebAssembly, which rules out the Oniguruma engine.
const engine = createJavaScriptRegexEngine({ forgiving: true, regexConstructor });
const shiki = createHighlighterCoreSync({ themes: [theme], langs: [], engine });

async function tokenize({ code, grammar }: HighlightJob) {
  if (!shiki.getLoadedLanguages().includes(grammar)) await shiki.loadLanguage(GRAMMARS[grammar]());
  return shiki
    .codeToTokensBase(code, { lang: grammar, theme: "reins", tokenizeMaxLineLength: 1000, tokenizeTimeLimit: 5000 })
    .map((line) => line.map(({ content, color }) => ({ text: content, color })));
}

addEventListener("message", async ({ data: job }: MessageEvent<HighlightJob>) => {
  postMessage({ id: job.id, lines: await tokenize(job).catch(() => []) } satisfies HighlightResult);
});
