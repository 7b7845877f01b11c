import { Fragment } from "react";
import { useDialogs } from "@/lib/dialogs";

export function Dialogs() {
  // An urgent one lies over the first, which keeps what was typed in it.
  return useDialogs((state) => state.waiting)
    .filter(({ urgent }, index) => urgent || index === 0)
    .map(({ id, element }) => <Fragment key={id}>{element}</Fragment>);
}
