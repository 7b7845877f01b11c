import clsx from "clsx";
import type { CSSProperties } from "react";
import { trackDrag } from "@/lib/drag";
import { clamp } from "@/lib/values";

const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

interface ResizeHandleProps {
  label: string;
  orientation: "vertical" | "horizontal";
  value: number;
  min: number;
  max: number;
  /** How far an arrow key moves it. */
  step: number;
  valueAt(pointer: PointerEvent): number;
  onChange(value: number): void;
  onReset(): void;
  style: CSSProperties;
}

/** The gap between two panels. `style` places its centre line. */
export function ResizeHandle(props: ResizeHandleProps) {
  const { label, orientation, value, min, max, step, valueAt, onChange, onReset, style } = props;
  const change = (next: number) => onChange(clamp(next, min, max));
  return (
    // biome-ignore lint/a11y/useSemanticElements: an <hr> cannot draw the line inside its larger target
    <div
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={orientation}
      aria-valuenow={Math.round(value)}
      aria-valuemin={min}
      aria-valuemax={max}
      style={style}
      className={clsx(
        "absolute z-10 touch-none bg-clip-content outline-none transition-colors",
        "hover:bg-focus focus-visible:bg-focus active:bg-focus",
        orientation === "vertical"
          ? "-ml-1 w-2 cursor-col-resize px-0.75 py-3"
          : "-mt-1 h-2 cursor-row-resize px-3 py-0.75",
      )}
      onPointerDown={(press) => trackDrag(press, { move: (pointer) => change(valueAt(pointer)) })}
      onKeyDown={({ key }) => KEY_STEPS[key] && change(value + KEY_STEPS[key] * step)}
      onDoubleClick={onReset}
    />
  );
}
