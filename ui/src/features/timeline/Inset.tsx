import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { Button } from "@/components/Button";
import { ErrorNote, Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import { type Blob, commands } from "@/kernel";
import { plainOutput } from "@/lib/text";
import { strings } from "./strings";

/** The block that holds a row's details, as ruled parts. */
export function Inset({ className, children }: { className?: string; children: ReactNode }) {
  return (
    <div className={clsx("divide-y overflow-hidden rounded-lg border bg-inset empty:hidden", className)}>
      {children}
    </div>
  );
}

/** Each block of this many lines is laid out only when it is in view, so that megabytes of output open at once. */
const BLOCK_LINES = 200;

/** A program's output. The reversed column opens at the last line, and stays there as more arrive. */
export function Output({ text }: { text: string }) {
  const blocks = useMemo(() => {
    const lines = plainOutput(text).split("\n");
    return Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, block) =>
      lines.slice(block * BLOCK_LINES, (block + 1) * BLOCK_LINES).join("\n"),
    );
  }, [text]);
  return (
    <div className="flex max-h-72 flex-col-reverse overflow-y-auto">
      <div data-testid="output" className="cursor-auto select-text px-3 py-2 text-small text-soft">
        {blocks.map((block, index) => (
          <pre
            key={index}
            className={clsx(
              "whitespace-pre-wrap wrap-anywhere",
              index < blocks.length - 1 && "[contain-intrinsic-height:auto_3600px] [content-visibility:auto]",
            )}
          >
            {block}
          </pre>
        ))}
      </div>
    </div>
  );
}

async function readText(blob: Blob): Promise<string> {
  const binary = atob(await commands.blobRead(blob.id));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new TextDecoder().decode(bytes);
}

interface ExcerptProps {
  text: string;
  /** Holds the whole text, when `text` is only part of it. */
  whole: Blob | null;
  children(text: string): ReactNode;
}

/** Shows part of a long text, and fetches the rest on demand. */
export function Excerpt({ text, whole, children }: ExcerptProps) {
  const t = useStrings(strings);
  const [wanted, setWanted] = useState(false);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["blob", whole?.id, "text"],
    queryFn: () => whole && readText(whole),
    enabled: wanted,
    gcTime: 0,
  });
  return (
    <>
      {children(data ?? text)}
      {error && <ErrorNote error={error} onRetry={refetch} className="p-3" />}
      {whole && !data && !error && (
        <div className="p-1">
          <Button variant="ghost" disabled={isFetching} onClick={() => setWanted(true)}>
            {isFetching && <Spinner />}
            {t.showAll(formatBytes(whole.bytes))}
          </Button>
        </div>
      )}
    </>
  );
}
