// Colours and emphasis in a program's output. Every colour becomes one of the theme's, so that it can be read on both
// grounds, and every other escape is dropped.

import type { CSSProperties } from "react";
import { ESCAPES } from "@/lib/text";

export interface Stretch {
  text: string;
  style: CSSProperties;
}

/** In the terminal's order: black, red, green, yellow, blue, magenta, cyan, white. */
const COLOURS = ["faint", "danger", "success", "warning", "link", "syntax-function", "syntax-string", "ink"];
/** The colour for each sixth of the colour wheel, from red on. */
const HUES = [1, 3, 2, 6, 4, 5];

const foreground = (colour: number) => `var(--${COLOURS[colour]})`;
const background = (colour: number) => `color-mix(in srgb, ${foreground(colour)} 14%, transparent)`;

function nearest([red = 0, green = 0, blue = 0]: number[]): number {
  const most = Math.max(red, green, blue);
  if (most - Math.min(red, green, blue) < 32) return most < 176 ? 0 : 7;
  const sixths = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) / (Math.PI / 3);
  return HUES[(Math.round(sixths) + 6) % 6] ?? 7;
}

function ofPalette(index = 7): number {
  if (index < 16) return index % 8;
  if (index >= 232) return index < 249 ? 0 : 7;
  return nearest([36, 6, 1].map((place) => (Math.floor((index - 16) / place) % 6) * 51));
}

const EMPHASES: Record<number, CSSProperties> = {
  1: { fontWeight: 600 },
  3: { fontStyle: "italic" },
  4: { textDecoration: "underline" },
  9: { textDecoration: "line-through" },
  22: { fontWeight: undefined },
  23: { fontStyle: undefined },
  24: { textDecoration: undefined },
  29: { textDecoration: undefined },
  39: { color: undefined },
  49: { background: undefined },
};

function restyled(before: CSSProperties, parameters: string): CSSProperties {
  let style = { ...before };
  const codes = parameters.replaceAll("::", ":").split(/[;:]/).map(Number);
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const [tens, unit] = [Math.floor(code / 10), code % 10];
    const extended = unit === 8 && tens >= 3 && tens <= 5;
    const colour = extended ? (codes.shift() === 5 ? ofPalette(codes.shift()) : nearest(codes.splice(0, 3))) : unit;
    if (code === 0) style = {};
    else if (code in EMPHASES) Object.assign(style, EMPHASES[code]);
    else if (colour < 8 && (tens === 3 || tens === 9)) style.color = foreground(colour);
    else if (colour < 8 && (tens === 4 || tens === 10)) style.background = background(colour);
  }
  return style;
}

/** Output as stretches of one style each, with only the last state of each line that was redrawn. */
export function styledOutput(output: string): Stretch[] {
  const stretches: Stretch[] = [];
  let style: CSSProperties = {};
  const add = (text: string, style: CSSProperties) => {
    const last = stretches.at(-1);
    if (last?.style === style) last.text += text;
    else stretches.push({ text, style });
  };

  for (const line of output.split("\n")) {
    let shown: Stretch[] = [];
    for (const drawing of line.split("\r")) {
      const drawn: Stretch[] = [];
      let from = 0;
      for (const { 0: sequence, index } of drawing.matchAll(ESCAPES)) {
        if (index > from) drawn.push({ text: drawing.slice(from, index), style });
        const parameters = /^.\[([\d;:]*)m$/.exec(sequence)?.[1];
        if (parameters !== undefined) style = restyled(style, parameters);
        from = index + sequence.length;
      }
      if (from < drawing.length) drawn.push({ text: drawing.slice(from), style });
      if (drawn.length > 0) shown = drawn;
    }
    for (const stretch of shown) add(stretch.text, stretch.style);
    add("\n", style);
  }

  while (stretches.at(-1)?.text.trim() === "") stretches.pop();
  return stretches.map((stretch) =>
    stretch === stretches.at(-1) ? { ...stretch, text: stretch.text.trimEnd() } : stretch,
  );
}
