import clsx from "clsx";
import { ShieldAlert } from "lucide-react";
import { Button } from "@/components/Button";
import { useStrings } from "@/i18n";
import type { Hazard } from "@/kernel";
import { strings } from "./strings";

interface HazardNoteProps {
  name: string;
  hazard: Hazard;
  className?: string;
  /** The user has chosen full access already. */
  accepted?: boolean;
  onAccept?(): void;
}

/** Why a harness runs only with full access. */
export function HazardNote({ name, hazard, className, accepted, onAccept }: HazardNoteProps) {
  const t = useStrings(strings);
  return (
    <div
      role="note"
      className={clsx("flex flex-wrap items-center gap-2 bg-warning/10 px-3 py-2 text-caption", className)}
    >
      <p className="flex min-w-0 flex-[1_1_16em] gap-2">
        <ShieldAlert className="h-lh text-warning" />
        <span>{accepted ? t.hazards[hazard](name) : t.needsFull(t.hazards[hazard](name))}</span>
      </p>
      {onAccept && !accepted && (
        <Button className="ml-auto border bg-card!" onClick={onAccept}>
          {t.useFull}
        </Button>
      )}
    </div>
  );
}
