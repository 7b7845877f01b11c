import { useEffect, useLayoutEffect, useRef, useState } from "react";
import type { MathToken } from "./mathSyntax";

type Typeset = typeof import("./typeset").typeset;

/** Once it is here, a formula is set before its first paint. */
let loaded: Typeset | undefined;

/** A formula as MathML. Until the typesetter has loaded, or if it cannot read the formula, its source is shown. */
export function Formula({ token: { raw, tex, display } }: { token: MathToken }) {
  const [typeset, setTypeset] = useState(() => loaded);
  const holder = useRef<HTMLSpanElement>(null);

  useEffect(() => {
    if (typeset) return;
    import("./typeset").then(
      (module) => {
        loaded = module.typeset;
        setTypeset(() => loaded);
      },
      () => {},
    );
  }, [typeset]);
  useLayoutEffect(() => holder.current?.replaceChildren(typeset?.(tex, display) ?? raw), [typeset, raw, tex, display]);

  return <span ref={holder} data-formula={display ? "display" : "inline"} />;
}
