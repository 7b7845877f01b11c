import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/Button";

interface PickerButtonProps extends ComponentProps<"button"> {
  /** What is being chosen. */
  label: string;
  value: string;
  /** With an icon, the value gives way in a narrow pane. */
  icon?: ReactNode;
  /** Its value gives way last. */
  important?: boolean;
}

export function PickerButton({ label, value, icon, important, className, ...props }: PickerButtonProps) {
  return (
    <Button
      variant="ghost"
      aria-label={`${label}: ${value}`}
      title={`${label}: ${value}`}
      className={clsx("@max-lg:px-1.5", icon ? "shrink-0" : "min-w-0", className)}
      {...props}
    >
      {icon}
      <span className={clsx("truncate", icon && (important ? "@max-sm:hidden" : "@max-xl:hidden"))}>{value}</span>
      <ChevronDown className="@max-2xl:hidden size-3 text-faint" />
    </Button>
  );
}
