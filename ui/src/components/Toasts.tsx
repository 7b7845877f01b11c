import { X } from "lucide-react";
import { create } from "zustand";
import { useStrings } from "@/i18n";
import { type ReinsError, toReinsError } from "@/kernel";
import { IconButton } from "./Button";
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

export function Toasts() {
  const t = useStrings(strings);
  const errors = useToasts((state) => state.errors);
  return (
    <div className="fixed top-14 right-4 z-50 flex w-88 flex-col gap-2">
      {errors.map((error) => (
        <div key={error.message} className="flex gap-2 rounded-2xl border bg-card p-3 shadow-float">
          <ErrorNote error={error} className="flex-1" />
          <IconButton small icon={X} label={t.close} onClick={() => dismiss(error)} />
        </div>
      ))}
    </div>
  );
}
