import { useRef } from "react";
import { Button } from "@/components/Button";
import { useStrings } from "@/i18n";
import type { Answer, Question } from "@/kernel";
import { Choices } from "./Choices";
import { strings } from "./strings";
import { useUnsent } from "./unsent";

interface Reply {
  chosen: string[];
  words: string;
}

const BLANK: Reply = { chosen: [], words: "" };

const answerOf = ({ chosen, words }: Reply) => (words.trim() ? [...chosen, words.trim()] : chosen);

/** Asks one question at a time, and answers them together. */
export function Questions({ questions, onAnswer }: { questions: Question[]; onAnswer(answer: Answer): void }) {
  const t = useStrings(strings);
  const heading = useRef<HTMLDivElement>(null);
  const [{ index, replies }, setUnsent] = useUnsent({ index: 0, replies: questions.map(() => BLANK) });
  const setReplies = (replies: Reply[]) => setUnsent({ index, replies });
  const { header, text, options = [], multiple } = questions[index] ?? {};
  const reply = replies[index] ?? BLANK;
  const last = index >= questions.length - 1;

  const edit = (edited: Reply) => replies.map((old, place) => (place === index ? edited : old));

  function goTo(next: number, given = replies) {
    // The control that led here may go, and digits must still reach the card.
    heading.current?.closest("section")?.focus();
    setUnsent({ index: next, replies: given });
  }

  function advance(edited: Reply) {
    setReplies(edit(edited));
    if (last) onAnswer({ type: "reply", answers: edit(edited).map(answerOf) });
    else goTo(index + 1, edit(edited));
  }

  function choose(label: string) {
    if (!multiple) return advance({ chosen: [label], words: "" });
    const { chosen } = reply;
    setReplies(
      edit({ ...reply, chosen: chosen.includes(label) ? chosen.filter((old) => old !== label) : [...chosen, label] }),
    );
  }

  const progress = questions.length > 1 && `${index + 1}/${questions.length}`;
  return (
    <>
      <div ref={heading} className="select-text px-3.5 wrap-anywhere">
        <p className="text-faint text-small">
          {[progress, header, multiple && t.chooseSeveral].filter(Boolean).join(" · ")}
        </p>
        <p className="whitespace-pre-wrap">{text}</p>
      </div>
      {/* Each question has rows of its own, so that a double click answers only one. */}
      <Choices
        key={index}
        choices={options.map(({ label, description }) => ({
          label,
          description,
          chosen: reply.chosen.includes(label),
          onChoose: () => choose(label),
        }))}
        words={{
          label: t.ownAnswer,
          value: reply.words,
          onChange: (words) => setReplies(edit({ chosen: multiple ? reply.chosen : [], words })),
          onSubmit: () => advance(reply),
        }}
      />
      <div className="flex gap-2 px-1.5 pb-0.5">
        <Button variant="ghost" className="mr-auto" onClick={() => onAnswer({ type: "refuse", reason: null })}>
          {t.dismiss}
        </Button>
        {index > 0 && <Button onClick={() => goTo(index - 1)}>{t.back}</Button>}
        {multiple && (
          <Button variant="primary" disabled={answerOf(reply).length === 0} onClick={() => advance(reply)}>
            {last ? t.submit : t.next}
          </Button>
        )}
      </div>
    </>
  );
}
