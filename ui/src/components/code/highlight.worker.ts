import type { HighlightJob, HighlightResult } from "./highlight";
import { spansOf } from "./spans";

addEventListener("message", async ({ data: { id, code, grammar } }: MessageEvent<HighlightJob>) => {
  postMessage({ id, lines: await spansOf(code, grammar).catch(() => []) } satisfies HighlightResult);
});
