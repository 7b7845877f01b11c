import { useState } from "react";
import { Button } from "@/components/Button";
import { WindowButtons } from "@/components/WindowButtons";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { Replay } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";

const AT_ONCE = 200;

export function Problems({ replay: { problems, gave_up } }: { replay: Replay }) {
  const t = useStrings(strings);
  const [count, setCount] = useState(AT_ONCE);
  return (
    <>
      <div data-tauri-drag-region className="flex h-12 shrink-0 items-center justify-between pr-2 pl-4">
        <h2 className="font-medium">{t.problems(problems.length)}</h2>
        <WindowButtons />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="min-h-0 flex-1 overflow-y-auto -outline-offset-2">
        <div className="column flex flex-col items-start gap-3 py-4">
          <p className="text-caption text-soft">
            {t.problemsAbout} {gave_up && t.gaveUp}
          </p>
          <ul className="w-full select-text divide-y rounded-xl border bg-card">
            {problems.slice(0, count).map(({ file, line, message }, index) => (
              <li key={index} className="px-3 py-2 wrap-anywhere">
                <p className="font-mono text-small">
                  {revealHidden(file)}
                  {line !== null && ` · ${t.line(line)}`}
                </p>
                <KernelText
                  as="p"
                  text={message}
                  format={revealHidden}
                  className="text-caption text-soft first-letter:uppercase"
                />
              </li>
            ))}
          </ul>
          {problems.length > count && <Button onClick={() => setCount(count + AT_ONCE)}>{t.showMore}</Button>}
        </div>
      </div>
    </>
  );
}
