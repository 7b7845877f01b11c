import { Dialog } from "@base-ui/react/dialog";
import type { LucideIcon } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { Field } from "@/components/Field";
import type { useOptionList } from "@/components/OptionList";
import { isComposing, isSubmit } from "@/lib/keys";

interface FinderProps<T> {
  label: string;
  icon: LucideIcon;
  placeholder: string;
  query: string;
  onQuery(query: string): void;
  /** Takes Enter from the list, while that is behind the query. */
  onEarlyEnter?(): void;
  list: ReturnType<typeof useOptionList<T>>;
  onClose(): void;
  children: ReactNode;
}

/** A field over a list, near the top of the window, so that it stays put while the list grows and shrinks. */
export function Finder<T>(props: FinderProps<T>) {
  const { label, icon: Icon, placeholder, query, onQuery, onEarlyEnter, list, onClose, children } = props;

  function onKeyDown(event: KeyboardEvent) {
    // Escape that cancels an input method's text must not close the dialog.
    if (isComposing(event)) event.stopPropagation();
    else if (onEarlyEnter && isSubmit(event)) onEarlyEnter();
    else list.handleKey(event);
  }

  return (
    <Dialog.Root open onOpenChange={(open) => open || onClose()}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 z-30 bg-scrim" />
        <Dialog.Viewport className="fixed inset-0 z-30 flex items-start justify-center p-6 pt-20">
          <Dialog.Popup
            aria-label={label}
            className="flex max-h-[min(100%,30rem)] w-160 min-w-0 flex-col overflow-hidden rounded-2xl border bg-card shadow-float outline-none"
          >
            <div className="flex h-12 shrink-0 items-center gap-2.5 border-b px-4">
              <Icon className="text-faint" />
              <Field
                bare
                autoFocus
                role="combobox"
                aria-label={label}
                aria-expanded={list.options.length > 0}
                {...list.fieldProps}
                className="h-full flex-1"
                placeholder={placeholder}
                value={query}
                onFocus={(event) => event.target.select()}
                onChange={onQuery}
                onKeyDown={onKeyDown}
              />
            </div>
            <div className="flex min-h-0 flex-col p-1">{children}</div>
          </Dialog.Popup>
        </Dialog.Viewport>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
