import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { Check, Search } from "lucide-react";
import { memo, useEffect, useId, useRef } from "react";
import { Field } from "@/components/Field";
import { LineCounts } from "@/features/timeline/Call";
import { useStrings } from "@/i18n";
import type { ReviewFile } from "@/kernel";
import { arrowStep, isSubmit } from "@/lib/keys";
import { FileName, statusOf } from "./Headers";
import { strings } from "./strings";
import type { Reviewing } from "./useReviewing";

/** The list stays still while files fly past in the diff. */
const FOLLOW_PAUSE = 80;

const LETTERS = {
  added: ["A", "text-success"],
  deleted: ["D", "text-danger"],
  renamed: ["R", "text-link"],
  modified: ["M", "text-faint"],
} as const;

/** The list is drawn again for each file that scrolls by in the diff, and these are not. */
const Summary = memo(function Summary({ file, kept }: { file: ReviewFile; kept: boolean }) {
  const t = useStrings(strings);
  const [letter, colour] = LETTERS[statusOf(file)];
  return (
    <>
      <span
        title={t.statuses[statusOf(file)]}
        className={clsx("w-3.5 shrink-0 text-center font-mono text-small", colour)}
      >
        {letter}
      </span>
      <FileName path={file.path} />
      {kept && <Check aria-label={t.kept} className="size-3.5 text-success" />}
      <span className="ml-auto" />
      <LineCounts changes={[file]} />
    </>
  );
});

interface FileListProps {
  review: Reviewing;
  filter: string;
  onFilter(filter: string): void;
  /** The user has chosen a file, and wants the diff. */
  onChosen(): void;
}

export function FileList({ review, filter, onFilter, onChosen }: FileListProps) {
  const t = useStrings(strings);
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { files, row } = review.layout;
  const height = row + 4;
  const at = files.findIndex(({ file }) => file === review.stop?.file);
  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    overscan: 4,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the rows are measured again when their height changes
  useEffect(() => list.measure(), [height]);
  useEffect(() => {
    const timer = setTimeout(() => at >= 0 && list.scrollToIndex(at), FOLLOW_PAUSE);
    return () => clearTimeout(timer);
  }, [at, list]);
  const shown = list.getVirtualItems();

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the field and the list
    <div
      className="flex max-h-[min(30%,180px)] shrink-0 flex-col border-b @3xl:max-h-none @3xl:w-60 @3xl:border-r @3xl:border-b-0"
      onKeyDown={(event) => {
        if (arrowStep(event)) review.stepFile(arrowStep(event));
        else if (isSubmit(event)) onChosen();
        else return;
        event.preventDefault();
      }}
    >
      <div className="flex h-8 shrink-0 items-center gap-2 px-3">
        <Search className="size-3.5 text-faint" />
        <Field
          bare
          aria-label={t.filter}
          placeholder={t.filter}
          className="flex-1 text-caption"
          value={filter}
          onChange={onFilter}
        />
      </div>
      <div
        ref={scroller}
        role="listbox"
        tabIndex={0}
        hidden={files.length === 0}
        aria-label={t.files}
        aria-activedescendant={shown.some(({ index }) => index === at) ? `${id}-${at}` : undefined}
        className="min-h-0 overflow-y-auto px-1.5 pb-1 -outline-offset-2"
      >
        <div style={{ height: files.length * height, paddingTop: shown[0]?.start }}>
          {shown.map(({ index }) => {
            const header = files[index];
            if (!header) return null;
            const { file, kept } = header;
            return (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the list takes the keys
              // biome-ignore lint/a11y/useFocusableInteractive: as above
              <div
                key={file.path}
                id={`${id}-${index}`}
                role="option"
                aria-selected={index === at}
                aria-posinset={index + 1}
                aria-setsize={files.length}
                style={{ height }}
                className="flex items-center gap-2 rounded-md px-1.5 text-caption hover:bg-hover aria-selected:bg-selected"
                onClick={() => {
                  review.goToFile(file.path);
                  onChosen();
                }}
              >
                <Summary file={file} kept={kept} />
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
