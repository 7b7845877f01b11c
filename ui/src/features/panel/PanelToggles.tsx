import { PanelRight, SquareTerminal } from "lucide-react";
import { IconButton } from "@/components/Button";
import { toastError } from "@/components/Toasts";
import { WindowButtons } from "@/components/WindowButtons";
import { useStrings } from "@/i18n";
import { toggleDock } from "./actions";
import { useOwner } from "./owner";
import { usePanel } from "./store";
import { strings } from "./strings";

/** The end of the top right pane's header. The window's buttons move to the right panel while that is shown. */
export function PanelToggles() {
  const t = useStrings(strings);
  const rightShown = usePanel((state) => state.shown.right);
  const hasProject = useOwner() !== null;
  return (
    <>
      {hasProject && (
        <IconButton
          icon={SquareTerminal}
          label={t.toggle.bottom}
          onClick={() => toggleDock("bottom").catch(toastError)}
        />
      )}
      {hasProject && !rightShown && (
        <IconButton icon={PanelRight} label={t.toggle.right} onClick={() => toggleDock("right")} />
      )}
      {!rightShown && <WindowButtons />}
    </>
  );
}
