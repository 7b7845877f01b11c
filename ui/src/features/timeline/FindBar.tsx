import { ChevronDown, ChevronUp, Search, X } from "lucide-react";
import { type KeyboardEvent, type RefObject, useEffect, useRef, useState } from "react";
import { IconButton } from "@/components/Button";
import { ErrorNote, Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { isComposing } from "@/lib/keys";
import { selectedIn } from "./quote";
import { strings } from "./strings";
import { useFind } from "./useFind";
import { useTimelineView, useView } from "./view";

type Frame = RefObject<HTMLElement | null>;

export function FindBar({ frame }: { frame: Frame }) {
  const asked = useView((state) => state.finding);
  // Kept here, so that the words are still there when the bar is opened again.
  const [typed, setTyped] = useState("");
  return asked > 0 && <OpenBar frame={frame} asked={asked} typed={typed} onType={setTyped} />;
}

interface OpenBarProps {
  frame: Frame;
  asked: number;
  typed: string;
  onType(typed: string): void;
}

function OpenBar({ frame, asked, typed, onType }: OpenBarProps) {
  const t = useStrings(strings).find;
  const view = useTimelineView();
  const input = useRef<HTMLInputElement>(null);
  const [opener] = useState(() => document.activeElement);
  const { number, total, capped, searching, error, step } = useFind(typed);

  // biome-ignore lint/correctness/useExhaustiveDependencies: each new asking takes the focus again
  useEffect(() => {
    const selected = selectedIn(frame.current)?.words.trim();
    if (selected && !selected.includes("\n")) onType(selected);
    input.current?.focus();
    input.current?.select();
  }, [asked, frame, onType]);

  function close() {
    view.store.setState({ finding: 0, target: null });
    const back = opener?.isConnected && opener !== document.body ? opener : frame.current?.querySelector("[role=log]");
    if (back instanceof HTMLElement) back.focus({ preventScroll: true });
  }
  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event)) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === input.current) step(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: WebKit before 17 has no search element
    <div
      role="search"
      aria-label={t.label}
      className="floating absolute top-1 right-4 z-10 w-96 max-w-[calc(100%-32px)] has-[input:focus]:border-focus"
      onKeyDown={onKeyDown}
    >
      <div className="flex h-9 items-center gap-0.5 pr-1.5 pl-2.5">
        <Search className="size-3.5 text-faint" />
        <input
          ref={input}
          value={typed}
          aria-label={t.label}
          placeholder={t.label}
          spellCheck={false}
          autoCorrect="off"
          autoCapitalize="off"
          autoComplete="off"
          className="h-full min-w-0 flex-1 px-1.5 text-caption outline-none"
          onChange={({ target }) => onType(target.value)}
        />
        {searching && (
          <span className="appear-late text-faint">
            <Spinner />
          </span>
        )}
        <span role="status" className="shrink-0 px-1 text-faint text-small tabular-nums">
          {total > 0 ? t.count(number, `${total}${capped ? "+" : ""}`) : typed && !searching && !error && t.none}
        </span>
        <IconButton small icon={ChevronUp} label={t.previous} disabled={total === 0} onClick={() => step(-1)} />
        <IconButton small icon={ChevronDown} label={t.next} disabled={total === 0} onClick={() => step(1)} />
        <IconButton small icon={X} label={t.close} onClick={close} />
      </div>
      {error && <ErrorNote error={error} className="border-t p-2.5" />}
    </div>
  );
}
