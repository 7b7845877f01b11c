import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Tooltip } from "./Tooltip";

const BASE = "inline-flex items-center justify-center whitespace-nowrap transition-colors disabled:opacity-40";

const VARIANTS = {
  primary: "bg-primary font-medium text-on-primary outline-offset-2 enabled:hover:bg-primary/85",
  secondary: "bg-secondary text-ink enabled:hover:bg-secondary/70",
  ghost: "text-soft enabled:hover:bg-hover enabled:hover:text-ink data-popup-open:bg-hover",
};

interface ButtonProps extends ComponentProps<"button"> {
  variant?: keyof typeof VARIANTS;
}

export function Button({ variant = "secondary", className, ...props }: ButtonProps) {
  const padding = variant === "ghost" ? "px-2" : "px-3";
  return (
    <button
      type="button"
      className={clsx(BASE, VARIANTS[variant], padding, "h-7 gap-1.5 rounded-lg text-caption", className)}
      {...props}
    />
  );
}

interface IconButtonProps extends ButtonProps {
  icon: LucideIcon;
  /** Its accessible name and its tooltip. */
  label: string;
  small?: boolean;
}

export function IconButton({ icon: Icon, label, small, variant = "ghost", className, ...props }: IconButtonProps) {
  const shape = variant !== "ghost" ? "rounded-full" : small ? "rounded-md" : "rounded-lg";
  return (
    <Tooltip label={label}>
      <button
        type="button"
        aria-label={label}
        className={clsx(BASE, VARIANTS[variant], shape, small ? "size-6" : "size-7", "shrink-0", className)}
        {...props}
      >
        <Icon className={clsx(small && "size-3.5")} />
      </button>
    </Tooltip>
  );
}
