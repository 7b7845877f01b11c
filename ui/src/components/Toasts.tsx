import { X } from "lucide-react";
import { createPortal } from "react-dom";
import { create } from "zustand";
import { useStrings } from "@/i18n";
import { type ReinsError, toReinsError } from "@/kernel";
import { Button, IconButton } from "./Button";
import { ErrorNote } from "./Status";
import { strings } from "./strings";

const SHOWN_FOR = 10_000;

const useToasts = create<{ errors: ReinsError[] }>(() => ({ errors: [] }));

const dismiss = (error: ReinsError) =>
  useToasts.setState(({ errors }) => ({ errors: errors.filter((other) => other !== error) }));

/** Reports the failure of an action that has no place of its own to show one. */
export function toastError(cause: unknown) {
  const error = toReinsError(cause);
  useToasts.setState(({ errors }) => ({ errors: [...errors.filter((old) => old.message !== error.message), error] }));
  setTimeout(dismiss, SHOWN_FOR, error);
}

interface Notice {
  text: string;
  action?: { label: string; run(): unknown };
}

const useNotice = create<Notice | null>(() => null);

const withdraw = (notice: Notice) => useNotice.getState() === notice && useNotice.setState(null, true);

/** Says what has just been done, in place of any earlier notice. The returned function takes it away. */
export function toast(notice: Notice): () => void {
  useNotice.setState(notice, true);
  setTimeout(withdraw, SHOWN_FOR, notice);
  return () => withdraw(notice);
}

function NoticeToast({ notice }: { notice: Notice }) {
  const t = useStrings(strings);
  const { text, action } = notice;
  function act() {
    withdraw(notice);
    action?.run();
  }
  return (
    <div data-testid="toast" className="flex items-center gap-2 rounded-2xl border bg-card p-2 pl-4 shadow-float">
      <p className="line-clamp-2 flex-1 text-caption wrap-anywhere">{text}</p>
      {action && <Button onClick={act}>{action.label}</Button>}
      <IconButton small icon={X} label={t.close} onClick={() => withdraw(notice)} />
    </div>
  );
}

export function Toasts() {
  const notice = useNotice();
  const t = useStrings(strings);
  const errors = useToasts((state) => state.errors);
  // Beside the dialogs, so that it can lie over them.
  return createPortal(
    <div className="pointer-events-none fixed top-14 right-4 z-50 flex w-88 flex-col gap-2 *:pointer-events-auto">
      {errors.map((error) => (
        <div key={error.message} className="flex gap-2 rounded-2xl border bg-card p-3 shadow-float">
          <ErrorNote error={error} className="flex-1" />
          <IconButton small icon={X} label={t.close} onClick={() => dismiss(error)} />
        </div>
      ))}
      <div aria-live="polite">{notice && <NoticeToast notice={notice} />}</div>
    </div>,
    document.body,
  );
}
