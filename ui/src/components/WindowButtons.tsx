import { Copy, Minus, Square, X } from "lucide-react";
import { useEffect, useState } from "react";
import { useStrings } from "@/i18n";
import { host } from "@/kernel";
import { IconButton } from "./Button";
import { strings } from "./strings";

/** Minimize, maximize and close, where the system draws none. */
export const WindowButtons = () => (host.frame === "drawn" ? <Buttons /> : null);

function Buttons() {
  const t = useStrings(strings);
  const [maximized, setMaximized] = useState(false);
  useEffect(() => {
    const check = () => host.isMaximized().then(setMaximized);
    check();
    addEventListener("resize", check);
    return () => removeEventListener("resize", check);
  }, []);

  return (
    <div className="ml-1 flex border-l pl-1">
      <IconButton icon={Minus} label={t.minimize} onClick={host.minimize} />
      <IconButton
        icon={maximized ? Copy : Square}
        label={maximized ? t.restore : t.maximize}
        className="*:size-3.5"
        onClick={host.toggleMaximize}
      />
      <IconButton icon={X} label={t.closeWindow} onClick={host.close} />
    </div>
  );
}
