import type { ReactElement } from "react";
import { create } from "zustand";

export const useDialogs = create<{ waiting: { id: number; element: ReactElement; urgent: boolean }[] }>(() => ({
  waiting: [],
}));

let lastId = 0;

/** Shows a dialog, after any that are already open unless it is `urgent`, and gives what it closes with. */
export function showDialog<T = void>(
  render: (close: (result: T) => void) => ReactElement,
  { urgent = false } = {},
): Promise<T> {
  const id = ++lastId;
  const opener = document.activeElement;
  return new Promise((resolve) => {
    const element = render((result) => {
      useDialogs.setState(({ waiting }) => ({ waiting: waiting.filter((dialog) => dialog.id !== id) }));
      // Once the dialog has gone and given the focus back, so that what follows may move it.
      setTimeout(() => {
        // Base UI can return it to what opened some earlier dialog instead.
        if (opener instanceof HTMLElement && useDialogs.getState().waiting.length === 0)
          opener.focus({ preventScroll: true });
        resolve(result);
      });
    });
    useDialogs.setState(({ waiting }) => ({ waiting: [...waiting, { id, element, urgent }] }));
  });
}
