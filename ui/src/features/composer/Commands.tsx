import { Popover } from "@base-ui/react/popover";
import type { UseQueryResult } from "@tanstack/react-query";
import { type KeyboardEvent, type RefObject, useState } from "react";
import { OptionList, useOptionList } from "@/components/OptionList";
import { ErrorNote, Loading } from "@/components/Status";
import { useStrings } from "@/i18n";
import type { HarnessOptions, SlashCommand } from "@/kernel";
import { isComposing } from "@/lib/keys";
import { strings } from "./strings";

/** Names that start with the query come before those that only hold it. */
function matching(commands: SlashCommand[], query: string): SlashCommand[] {
  const position = ({ name }: SlashCommand) => name.toLowerCase().indexOf(query.toLowerCase());
  return commands.filter((command) => position(command) >= 0).toSorted((a, b) => position(a) - position(b));
}

/** The harness's commands, offered while the draft is a slash and the start of a name. */
export function useCommands(text: string, options: UseQueryResult<HarnessOptions>, setText: (text: string) => void) {
  const [dismissed, setDismissed] = useState<string | null>(null);
  if (dismissed !== null && dismissed !== text) setDismissed(null);
  const open = /^\/[^\s/]*$/.test(text) && text !== dismissed;
  const found = open ? matching(options.data?.commands ?? [], text.slice(1)) : [];
  const list = useOptionList(found, text, ({ name }) => setText(`/${name} `));

  function handleKey(event: KeyboardEvent): boolean {
    if (!open || isComposing(event)) return false;
    if (event.key === "Escape") setDismissed(text);
    else if (event.key === "Tab" && !event.shiftKey && list.active) list.pick(list.active);
    else return list.handleKey(event);
    event.preventDefault();
    return true;
  }

  return { open, options, list, handleKey };
}

interface CommandListProps {
  commands: ReturnType<typeof useCommands>;
  anchor: RefObject<HTMLElement | null>;
}

export function CommandList({ commands: { options, list }, anchor }: CommandListProps) {
  const t = useStrings(strings);
  return (
    <Popover.Root open>
      <Popover.Portal>
        <Popover.Positioner anchor={anchor} side="top" sideOffset={6} collisionPadding={8} className="z-40">
          <Popover.Popup
            aria-label={t.commands}
            initialFocus={false}
            finalFocus={false}
            className="floating flex max-h-(--available-height) w-(--anchor-width) flex-col rounded-xl"
            onMouseDown={(event) => event.preventDefault()}
          >
            <OptionList list={list} label={t.commands}>
              {({ name, argument_hint, description }) => (
                <>
                  <span className="max-w-3/5 shrink-0 truncate font-mono text-caption">
                    /{name} <span className="text-faint">{argument_hint}</span>
                  </span>
                  <span className="truncate text-caption text-faint">{description}</span>
                </>
              )}
            </OptionList>
            {options.isPending && <Loading label={t.askingCommands} className="p-3" />}
            {options.error && <ErrorNote error={options.error} onRetry={options.refetch} className="p-3" />}
            {options.data && !list.active && <p className="p-3 text-caption text-faint">{t.noCommands}</p>}
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}
