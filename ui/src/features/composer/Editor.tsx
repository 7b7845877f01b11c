import { type ComponentProps, useEffect, useRef } from "react";
import { VERBATIM } from "@/components/Field";
import { useFreshStarts } from "@/features/panes/store";

interface EditorProps extends Omit<ComponentProps<"textarea">, "onChange"> {
  value: string;
  /** Its pane is the one in use. */
  focused: boolean;
  onChange(value: string): void;
}

const TEXT = "col-start-1 row-start-1 min-w-0 whitespace-pre-wrap px-3 pt-3 pb-1 wrap-anywhere";

/** The text of a draft. It grows with a hidden copy of itself, so no keystroke measures the page. */
export function Editor({ value, focused, onChange, ...props }: EditorProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const freshStarts = useFreshStarts();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a fresh start is a reason to take the focus again
  useEffect(() => {
    const element = field.current;
    // A click inside the pane has already put the focus where the user wants it.
    const pane = element?.closest("[data-pane]");
    if (!focused || !element || pane?.contains(document.activeElement) || pane?.matches(":active")) return;
    element.focus({ preventScroll: true });
    element.setSelectionRange(element.value.length, element.value.length);
  }, [focused, freshStarts]);

  return (
    <div className="grid">
      <div aria-hidden className={`${TEXT} invisible max-h-[min(240px,25vh)] overflow-hidden`}>{`${value} `}</div>
      <textarea
        {...VERBATIM}
        ref={field}
        rows={1}
        data-composer
        value={value}
        className={`${TEXT} resize-none outline-none placeholder:truncate`}
        onChange={(event) => onChange(event.target.value)}
        {...props}
      />
    </div>
  );
}
