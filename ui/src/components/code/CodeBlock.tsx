import { Fragment } from "react";
import { CopyButton } from "../Copy";
import { useHighlight } from "./useHighlight";

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const draw = useHighlight(code, language);
  return (
    <div className="overflow-hidden rounded-lg border bg-inset">
      <div className="flex select-none items-center justify-between pt-1 pr-1 pl-3 text-faint text-small">
        <span className="truncate">{language}</span>
        <CopyButton text={code} />
      </div>
      <pre className="overflow-x-auto px-3 pb-3 text-small leading-[1.65] [tab-size:4]">
        <code>
          {code.split("\n").map((line, index) => (
            <Fragment key={index}>
              {index > 0 && "\n"}
              {draw(line, index)}
            </Fragment>
          ))}
        </code>
      </pre>
    </div>
  );
}
