import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { Fragment, type ReactNode, useMemo, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ErrorNote, Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import { type Blob, commands } from "@/kernel";
import { partStarts, partWith, type Sought } from "./parts";
import { strings } from "./strings";

/** Base64 is decoded this much at a time, with a pause for input after each. */
const DECODED_AT_ONCE = 4 << 20;

async function readText(blob: Blob): Promise<string> {
  const base64 = await commands.blobRead(blob.id);
  const decoder = new TextDecoder();
  let text = "";
  for (let from = 0; from < base64.length; from += DECODED_AT_ONCE) {
    if (from > 0) await new Promise((resolve) => setTimeout(resolve));
    const binary = atob(base64.slice(from, from + DECODED_AT_ONCE));
    const bytes = new Uint8Array(binary.length);
    for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
    text += decoder.decode(bytes, { stream: true });
  }
  return text + decoder.decode();
}

interface ExcerptProps {
  text: string;
  /** Holds the whole text, when `text` is only some of it. */
  whole: Blob | null;
  /** `text` is the end of the whole, not its start. */
  fromEnd?: boolean;
  /** Fetches the whole without being asked. */
  eager?: boolean;
  /** A match to show, wherever it is. */
  sought?: Sought;
  children(part: string, all: (() => Promise<string>) | undefined, atEnd: boolean): ReactNode;
}

/** Shows some of a long text, fetches the rest on demand, and then shows it a part at a time. */
export function Excerpt({ text, whole, fromEnd, eager, sought, children }: ExcerptProps) {
  const t = useStrings(strings);
  const [wanted, setWanted] = useState(false);
  const { words = "", nth = -1 } = sought ?? {};
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["blob", whole?.id, "text"],
    queryFn: () => whole && readText(whole),
    enabled: whole !== null && (wanted || eager || nth >= 0),
    gcTime: 0,
  });
  const all = data ?? text;
  const starts = useMemo(() => partStarts(all), [all]);
  const found = useMemo(() => (nth >= 0 ? partWith(all, starts, { words, nth }) : null), [all, starts, words, nth]);

  const [chosen, setChosen] = useState<number | null>(null);
  const [followed, setFollowed] = useState<typeof found>(null);
  if (found !== followed) {
    setFollowed(found);
    if (found) setChosen(data ? found.part : null);
  }
  const last = starts.length - 1;
  const part = Math.min(chosen ?? (fromEnd ? last : 0), last);
  const readAll = whole ? async () => data ?? readText(whole) : undefined;

  return (
    <div className="divide-y" aria-busy={isFetching} data-skipped-matches={found?.skipped}>
      <Fragment key={part}>
        {all && children(all.slice(starts[part], starts[part + 1]), readAll, part === last)}
      </Fragment>
      {error && <ErrorNote error={error} onRetry={refetch} className="p-3" />}
      {whole && !data && !error && (
        <div className="p-1">
          <Button variant="ghost" onClick={() => setWanted(true)}>
            {isFetching && <Spinner />}
            {t.showAll(formatBytes(whole.bytes))}
          </Button>
        </div>
      )}
      {last > 0 && <Pager part={part} last={last} onChoose={setChosen} />}
    </div>
  );
}

function Pager({ part, last, onChoose }: { part: number; last: number; onChoose(part: number): void }) {
  const t = useStrings(strings).part;
  return (
    <div className="flex items-center gap-1 py-1 pr-3 pl-1 text-faint text-small tabular-nums">
      <IconButton
        small
        icon={ChevronLeft}
        label={t.previous}
        disabled={part === 0}
        onClick={() => onChoose(part - 1)}
      />
      <IconButton
        small
        icon={ChevronRight}
        label={t.next}
        disabled={part === last}
        onClick={() => onChoose(part + 1)}
      />
      <span className="mr-auto shrink-0 pr-2">{t.of(part + 1, last + 1)}</span>
      <input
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
