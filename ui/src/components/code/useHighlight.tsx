import { type ReactNode, useEffect, useState } from "react";
import { highlight, type Span } from "./highlight";
import { grammarFor } from "./languages";

const LONGEST_HIGHLIGHTED = 100_000;
/** The rest between two passes over code that is still streaming. */
const PAUSE = 200;

function coloured(spans: Span[]): ReactNode {
  return spans.map(({ text, color }, index) => (
    <span key={index} style={{ color }}>
      {text}
    </span>
  ));
}

/** Gives a function that draws a line of `code`: plain at once, and in colour when the highlighter has answered. */
export function useHighlight(code: string, language: string): (line: string, index: number) => ReactNode {
  const grammar = code.length <= LONGEST_HIGHLIGHTED ? grammarFor(language) : undefined;
  const [asked, setAsked] = useState({ code, grammar });
  const [resting, setResting] = useState(true);
  const [lines, setLines] = useState<{ text: string; node: ReactNode }[]>([]);
  if (resting && (asked.code !== code || asked.grammar !== grammar)) {
    setAsked({ code, grammar });
    setResting(false);
  }

  useEffect(() => {
    if (!asked.grammar) return setResting(true);
    setResting(false);
    highlight(asked.code, asked.grammar).then((result) => {
      setLines(result.map((spans) => ({ text: spans.map((span) => span.text).join(""), node: coloured(spans) })));
      setTimeout(setResting, PAUSE, true);
    });
  }, [asked]);

  return (line, index) => {
    const known = lines[index];
    if (!known || !line.startsWith(known.text)) return line;
    return (
      <>
        {known.node}
        {line.slice(known.text.length)}
      </>
    );
  };
}
