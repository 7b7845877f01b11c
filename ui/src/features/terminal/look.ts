import type { ITerminalOptions } from "@xterm/xterm";

/** Tailwind writes this token into its class, and makes no variable of it. */
function monospace(): string {
  const probe = document.body.appendChild(Object.assign(document.createElement("span"), { className: "font-mono" }));
  const { fontFamily } = getComputedStyle(probe);
  probe.remove();
  return fontFamily;
}

/** xterm.js cannot use CSS variables, so the tokens are read for it. */
export function currentLook(): ITerminalOptions {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const dark = style.colorScheme === "dark";
  const [red, green, yellow, blue] = ["danger", "success", "warning", "link"].map(token);
  const [magenta, cyan] = ["syntax-function", "syntax-string"].map(token);
  return {
    fontSize: Number.parseFloat(token("text-size")) - 2,
    fontFamily: monospace(),
    theme: {
      background: token("panel"),
      foreground: token("ink"),
      cursor: token("ink"),
      cursorAccent: token("panel"),
      selectionBackground: token("focus"),
      scrollbarSliderBackground: token("line"),
      scrollbarSliderHoverBackground: token("line-strong"),
      scrollbarSliderActiveBackground: token("line-strong"),
      overviewRulerBorder: token("panel"),
      black: token(dark ? "secondary" : "ink"),
      brightBlack: token("faint"),
      white: token(dark ? "soft" : "secondary"),
      brightWhite: token(dark ? "ink" : "card"),
      ...{ red, green, yellow, blue, magenta, cyan },
      ...{ brightRed: red, brightGreen: green, brightYellow: yellow },
      ...{ brightBlue: blue, brightMagenta: magenta, brightCyan: cyan },
    },
  };
}
