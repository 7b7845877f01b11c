import clsx from "clsx";
import { PanelLeft } from "lucide-react";
import { IconButton } from "@/components/Button";
import { useStrings } from "@/i18n";
import { host } from "@/kernel";
import { useSidebar, useSidebarShown } from "./store";
import { strings } from "./strings";

/** It always stands in the window's top left corner, so on macOS it leaves room for the traffic lights. */
export function SidebarToggle() {
  const t = useStrings(strings);
  const shown = useSidebarShown();
  return (
    <IconButton
      icon={PanelLeft}
      label={shown ? t.hide : t.show}
      className={clsx(host.frame === "traffic_lights" && "ml-18")}
      onClick={() => useSidebar.setState({ shown: !shown })}
    />
  );
}
