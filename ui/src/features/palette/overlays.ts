import { type ComponentType, createElement } from "react";
import { create } from "zustand";
import { usePanes } from "@/features/panes/store";
import { showDialog } from "@/lib/dialogs";

export interface OverlayProps {
  /** Resolves once the focus is back where it was. */
  close(): Promise<void>;
}

/** The open overlay, and the action that opened it. Unlike other dialogs, it gives way to any shortcut. */
export const useOverlay = create<({ action: string } & OverlayProps) | null>(() => null);

export const closeOverlay = async () => useOverlay.getState()?.close();

export function showOverlay(action: string, Overlay: ComponentType<OverlayProps>) {
  if (useOverlay.getState()) return;
  const adrift = document.activeElement === document.body;
  const closed: Promise<void> = showDialog((end) => {
    const close = () => {
      useOverlay.setState(null, true);
      end();
      return closed;
    };
    useOverlay.setState({ action, close }, true);
    return createElement(Overlay, { close });
  }).then(() => {
    // With nowhere to return to, the focus would go to whatever opened some earlier dialog.
    if (adrift)
      document.querySelector<HTMLElement>(`[data-pane="${usePanes.getState().focused}"] [data-composer]`)?.focus();
  });
}
