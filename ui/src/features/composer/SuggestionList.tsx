import clsx from "clsx";
import { Check, File, MessagesSquare } from "lucide-react";
import type { RefObject } from "react";
import { OptionList } from "@/components/OptionList";
import { ErrorNote, Loading } from "@/components/Status";
import { usePopups } from "@/components/usePopups";
import { Monogram } from "@/features/harnesses/Monogram";
import type { Suggestions } from "./useSuggestions";

interface SuggestionListProps {
  suggestions: Suggestions;
  anchor: RefObject<HTMLElement | null>;
}

const Marked = ({ name, marked }: { name: string; marked: number[] }) =>
  [...name].map((letter, index) =>
    marked.includes(index) ? (
      <span key={index} className="text-link">
        {letter}
      </span>
    ) : (
      letter
    ),
  );

export function SuggestionList({ suggestions: { view, list }, anchor }: SuggestionListProps) {
  const { Popover } = usePopups();
  if (!view || !Popover) return null;
  const { label, nothing, loading, source } = view;
  return (
    <Popover.Root open>
      <Popover.Portal>
        <Popover.Positioner anchor={anchor} side="top" sideOffset={6} collisionPadding={8} className="z-40">
          <Popover.Popup
            aria-label={label}
            initialFocus={false}
            finalFocus={false}
            className="floating flex max-h-(--available-height) w-(--anchor-width) flex-col rounded-xl"
            onMouseDown={(event) => event.preventDefault()}
          >
            <OptionList list={list} label={label}>
              {({ kind, name, marked, hint, detail, aside, current }) => (
                <>
                  {kind === "file" && <File className="size-3.5 text-faint" />}
                  {kind === "harness" && <Monogram name={name} />}
                  {kind === "session" && <MessagesSquare className="mx-0.5 size-3.5 text-faint" />}
                  <span
                    className={clsx(
                      "shrink-0 truncate text-caption",
                      detail || aside ? "max-w-3/5" : "max-w-9/10",
                      kind === "command" && "font-mono",
                    )}
                  >
                    {marked ? <Marked name={name} marked={marked} /> : name}{" "}
                  </span>
                  <span className="flex-1 truncate text-caption text-faint">
                    {detail}
                    {hint && <span className="ml-1 font-mono text-small"> {hint}</span>}
                  </span>
                  {aside && <span className="max-w-1/4 shrink-0 truncate text-faint text-small">{aside}</span>}
                  {current && <Check className="size-3.5" />}
                </>
              )}
            </OptionList>
            {source?.isPending && <Loading label={loading} className="p-3" />}
            {source?.error && <ErrorNote error={source.error} onRetry={source.refetch} className="p-3" />}
            {(!source || source.isSuccess) && !list.active && (
              <p role="status" className="p-3 text-caption text-faint">
                {nothing}
              </p>
            )}
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}
