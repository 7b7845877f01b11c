import temml from "temml";
import "temml/dist/Temml-Local.css";
import "./typeset.css";

/** Sets TeX as MathML, which the engine draws with the system's fonts. It is built as nodes, never parsed as HTML. */
export function typeset(tex: string, displayMode: boolean): Node | null {
  const holder = document.createElement("span");
  try {
    // Without trust, commands that link, load or style are refused.
    temml.render(tex, holder, { displayMode, throwOnError: true, trust: false, maxSize: [20, 200], maxExpand: 200 });
  } catch {
    return null;
  }
  // Labels and references would put ids and links in the page.
  for (const element of holder.querySelectorAll("[id], [href]")) {
    element.removeAttribute("id");
    element.removeAttribute("href");
  }
  return holder;
}
