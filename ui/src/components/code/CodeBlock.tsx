import { Fragment, memo, type ReactNode } from "react";
import { CopyButton } from "../Copy";
import { useHighlight } from "./useHighlight";

/** Lines are drawn in blocks of this many, so that a delta lays out only the last of them again. */
const BLOCK_LINES = 40;

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const draw = useHighlight(code, language);
  const lines = code.split("\n");
  return (
    <div className="rounded-lg border bg-inset">
      <div className="flex select-none items-center justify-between pt-1 pr-1 pl-3 text-faint text-small">
        <span className="truncate">{language}</span>
        <CopyButton text={code} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0} className="overflow-x-auto px-3 pb-3 text-small leading-[1.65] -outline-offset-2 [tab-size:4]">
        <code>
          {Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, block) => {
            const first = block * BLOCK_LINES;
            const drawn = lines.slice(first, first + BLOCK_LINES).map((line, index) => draw(line, first + index));
            return <Block key={block} lines={drawn} last={first + BLOCK_LINES >= lines.length} />;
          })}
        </code>
      </pre>
    </div>
  );
}

const Block = memo(
  ({ lines, last }: { lines: ReactNode[]; last: boolean }) => (
    <span className="block">
      {lines.map((line, index) => (
        <Fragment key={index}>
          {line}
          {(!last || index < lines.length - 1) && "\n"}
        </Fragment>
      ))}
    </span>
  ),
  (before, after) => !before.last && !after.last && after.lines.every((line, index) => line === before.lines[index]),
);
