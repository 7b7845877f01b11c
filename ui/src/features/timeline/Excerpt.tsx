import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { Fragment, type ReactNode, useRef, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ErrorNote, Loading, Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import { type Blob, commands } from "@/kernel";
import { strings } from "./strings";

/** As the kernel divides a blob. */
const PART_BYTES = 64 * 1024;

const lastPartOf = (blob: Blob) => Math.max(0, Math.floor(blob.bytes / PART_BYTES) - 1);

async function readAll(blob: Blob): Promise<string> {
  let text = "";
  for (let index = 0; index <= lastPartOf(blob); index++) text += await commands.blobPart(blob.id, index);
  return text;
}

/** The part that holds the `nth` match, and how many matches the parts before it hold. */
function partWith(counts: number[], nth: number) {
  let skipped = 0;
  for (const [index, count] of counts.entries()) {
    if (nth < skipped + count) return { index, skipped };
    skipped += count;
  }
  return null;
}

interface ExcerptProps {
  text: string;
  /** Holds the whole text, when `text` is only some of it. */
  whole: Blob | null;
  /** `text` is the end of the whole, not its start. */
  fromEnd?: boolean;
  /** A match to show, wherever it is: the `nth`, from 0. */
  sought?: { words: string; nth: number };
  children(part: string, all: (() => Promise<string>) | undefined, atEnd: boolean): ReactNode;
}

/** Shows some of a long text and, on demand, the rest of it a part at a time. */
export function Excerpt({ whole, ...props }: ExcerptProps) {
  return whole ? <Parts whole={whole} {...props} /> : props.children(props.text, undefined, true);
}

function Parts({ text, whole, fromEnd, sought, children }: ExcerptProps & { whole: Blob }) {
  const t = useStrings(strings);
  const { words = "", nth = -1 } = sought ?? {};
  const counts = useQuery({
    queryKey: ["blob", whole.id, "find", words],
    queryFn: () => commands.blobFind(whole.id, words),
    enabled: nth >= 0,
    gcTime: 0,
  });
  const found = nth >= 0 && counts.data ? partWith(counts.data, nth) : null;

  const last = lastPartOf(whole);
  const first = fromEnd ? last : 0;
  const [chosen, setChosen] = useState(text ? null : first);
  const match = found && `${nth} ${words}`;
  const [followed, setFollowed] = useState<string | null>(null);
  if (match !== followed) {
    setFollowed(match);
    if (found) setChosen(found.index);
  }

  const part = useQuery({
    queryKey: ["blob", whole.id, "part", chosen],
    queryFn: async () => ({ index: chosen, text: await commands.blobPart(whole.id, chosen ?? 0) }),
    enabled: chosen !== null,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const shown = part.data ?? { index: null, text };
  const frame = useRef<HTMLDivElement>(null);
  const failed = [part, counts].find(({ error }) => error);

  function showAll() {
    // The button is about to go, and the focus must not go with it.
    frame.current?.focus({ preventScroll: true });
    setChosen(first);
  }

  return (
    <div
      ref={frame}
      tabIndex={-1}
      className="divide-y outline-none"
      aria-busy={part.isFetching || counts.isFetching}
      data-skipped-matches={found?.skipped}
    >
      <Fragment key={shown.index}>
        {shown.text && children(shown.text, () => readAll(whole), (shown.index ?? first) === last)}
      </Fragment>
      {!shown.text && part.isFetching && <Loading className="p-3" />}
      {failed && <ErrorNote error={failed.error} onRetry={failed.refetch} className="p-3" />}
      {chosen === null && (
        <div className="p-1">
          <Button variant="ghost" onClick={showAll}>
            {counts.isFetching && <Spinner />}
            {t.showAll(formatBytes(whole.bytes))}
          </Button>
        </div>
      )}
      {chosen !== null && last > 0 && <Pager part={chosen} last={last} onChoose={setChosen} />}
    </div>
  );
}

function Pager({ part, last, onChoose }: { part: number; last: number; onChoose(part: number): void }) {
  const t = useStrings(strings).part;
  const slider = useRef<HTMLInputElement>(null);

  function step(to: number) {
    // At either end the button is disabled, and would drop the focus.
    if (to === 0 || to === last) slider.current?.focus();
    onChoose(to);
  }

  return (
    <div className="flex items-center gap-1 py-1 pr-3 pl-1 text-faint text-small tabular-nums">
      <IconButton small icon={ChevronLeft} label={t.previous} disabled={part === 0} onClick={() => step(part - 1)} />
      <IconButton small icon={ChevronRight} label={t.next} disabled={part === last} onClick={() => step(part + 1)} />
      <span className="mr-auto shrink-0 pr-2">{t.of(part + 1, last + 1)}</span>
      <input
        ref={slider}
        type="range"
        aria-label={t.label}
        aria-valuetext={t.of(part + 1, last + 1)}
        max={last}
        value={part}
        className="h-6 w-48 min-w-0 accent-soft"
        onChange={({ target }) => onChoose(target.valueAsNumber)}
      />
    </div>
  );
}
