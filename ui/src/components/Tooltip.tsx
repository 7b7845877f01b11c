import type { ReactElement, ReactNode } from "react";
import { usePopups } from "./usePopups";

export function Tooltip({ label, children }: { label: ReactNode; children: ReactElement }) {
  const Base = usePopups().Tooltip;
  if (!Base) return children;
  return (
    <Base.Root disableHoverablePopup>
      <Base.Trigger render={children} />
      <Base.Portal>
        <Base.Positioner sideOffset={6} className="z-50">
          <Base.Popup className="floating max-w-80 px-2 py-1 text-small wrap-anywhere">{label}</Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
