import clsx from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useStrings } from "@/i18n";
import { Button } from "./Button";
import { strings } from "./strings";
import { usePopups } from "./usePopups";

interface DialogProps {
  title: string;
  description?: string;
  footer?: ReactNode;
  /** It holds work in progress: it is wider, and a stray click outside does not close it. */
  working?: boolean;
  onClose(): void;
  children: ReactNode;
}

/**
 * A modal dialog, open for as long as it is rendered. Its first control takes the focus. Once something is
 * typed in it, a stray click outside does not close it.
 */
export function Dialog({ title, description, footer, working, onClose, children }: DialogProps) {
  const t = useStrings(strings);
  const Base = usePopups().Dialog;
  const [typed, setTyped] = useState(false);
  if (!Base) return null;
  return (
    <Base.Root open disablePointerDismissal={working || typed} onOpenChange={(open) => open || onClose()}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 z-30 bg-scrim" />
        {/* Centred by layout: a translation can land on half a pixel, which blurs the text in WebKit. */}
        <Base.Viewport className="fixed inset-0 z-30 flex items-center justify-center p-6">
          <Base.Popup
            className={clsx(
              "relative flex max-h-full min-w-0 flex-col rounded-2xl border bg-panel py-5 shadow-float outline-none",
              working ? "w-200" : "w-140",
            )}
            onChange={() => setTyped(true)}
          >
            <div className="pr-12 pl-5">
              <Base.Title className="font-medium text-heading wrap-anywhere">{title}</Base.Title>
              {description && (
                <Base.Description className="mt-1 text-caption text-soft">{description}</Base.Description>
              )}
            </div>
            <div className="mt-4 flex min-h-0 flex-col gap-3 overflow-y-auto px-5 py-px">{children}</div>
            {footer && <div className="mt-4 flex justify-end gap-2 px-5">{footer}</div>}
            {/* With no tooltip: it may get the first focus, and a tooltip would take the first Escape. */}
            <Button variant="ghost" aria-label={t.close} onClick={onClose} className="absolute top-4 right-4 w-7">
              <X />
            </Button>
          </Base.Popup>
        </Base.Viewport>
      </Base.Portal>
    </Base.Root>
  );
}
