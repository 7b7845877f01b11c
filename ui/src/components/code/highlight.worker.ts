import { createCssVariablesTheme, createHighlighterCoreSync } from "shiki/core";
import { createJavaScriptRegexEngine, defaultJavaScriptRegexConstructor } from "shiki/engine/javascript";
import { GRAMMARS } from "./grammars";
import type { HighlightJob, HighlightResult } from "./highlight";
import { rewritten } from "./patterns";

// Colours are CSS variables, so a change of theme highlights nothing again.
const theme = createCssVariablesTheme({ name: "reins", variablePrefix: "--syntax-" });

const regexConstructor = (pattern: string) => defaultJavaScriptRegexConstructor(rewritten(pattern));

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
