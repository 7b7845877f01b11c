import { Fragment } from "react";
import { useDialogs } from "@/lib/dialogs";

export function Dialogs() {
  const first = useDialogs((state) => state.waiting[0]);
  return first && <Fragment key={first.id}>{first.element}</Fragment>;
}
