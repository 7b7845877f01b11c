import type { Menu as Parts } from "@base-ui/react/menu";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { usePopups } from "./usePopups";

interface MenuProps {
  trigger: ReactElement;
  side?: "top" | "bottom";
  align?: "start" | "end";
  /** What has the focus once it closes, if not the trigger. */
  finalFocus?: Parts.Popup.Props["finalFocus"];
  children: ReactNode;
}

export function Menu({ trigger, side = "bottom", align = "start", finalFocus, children }: MenuProps) {
  const Base = usePopups().Menu;
  if (!Base) return trigger;
  return (
    <Base.Root modal={false}>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner side={side} align={align} sideOffset={6} collisionPadding={8} className="z-40">
          <Base.Popup
            finalFocus={finalFocus}
            className="floating max-h-(--available-height) min-w-44 max-w-88 has-[.columns-2]:max-w-(--available-width) overflow-y-auto p-1"
          >
            {children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

export function MenuItem({ icon: Icon, children, ...props }: { icon: LucideIcon } & Parts.Item.Props) {
  const Base = usePopups().Menu;
  if (!Base) return null;
  return (
    <Base.Item className="menu-row" {...props}>
      <Icon className="text-soft" />
      {children}
    </Base.Item>
  );
}

export const MenuSeparator = () => <hr className="-mx-1 my-1" />;

export interface Choice<T> {
  value: T;
  label: string;
  description?: string | null;
  icon?: ReactNode;
  /** A small sign after the label. */
  mark?: ReactNode;
}

/** The inside of a row in any list of choices. */
export function ChoiceLabel({ choice, chosen }: { choice: Choice<unknown>; chosen: boolean }) {
  return (
    <>
      {choice.icon}
      <span className="min-w-0 flex-1">
        <span className="block truncate">{choice.label}</span>
        {choice.description && (
          <span className="line-clamp-2 text-faint text-small wrap-anywhere">{choice.description}</span>
        )}
      </span>
      {choice.mark}
      <Check className={chosen ? "size-3.5" : "invisible size-3.5"} />
    </>
  );
}

interface MenuChoicesProps<T> {
  label: string;
  choices: Choice<T>[];
  value: T;
  /** Two columns, for a long list of short names. */
  split?: boolean;
  onChange(value: T): void;
}

export function MenuChoices<T>({ label, choices, value, split, onChange }: MenuChoicesProps<T>) {
  const Base = usePopups().Menu;
  if (!Base) return null;
  return (
    <Base.Group>
      <Base.GroupLabel className="px-2 py-1 text-faint text-small">{label}</Base.GroupLabel>
      <Base.RadioGroup
        value={value}
        className={split ? "w-[31em] max-w-full columns-2 gap-1 *:break-inside-avoid" : undefined}
        onValueChange={(next: T) => onChange(next)}
      >
        {choices.map((choice) => (
          <Base.RadioItem key={String(choice.value)} value={choice.value} closeOnClick className="menu-row">
            <ChoiceLabel choice={choice} chosen={choice.value === value} />
          </Base.RadioItem>
        ))}
      </Base.RadioGroup>
    </Base.Group>
  );
}
