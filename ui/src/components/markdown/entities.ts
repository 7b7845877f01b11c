const NAMED = new Map(
  Object.entries({
    amp: "&",
    apos: "'",
    copy: "©",
    gt: ">",
    hellip: "…",
    larr: "←",
    lt: "<",
    mdash: "—",
    nbsp: "\u00a0",
    ndash: "–",
    quot: '"',
    rarr: "→",
    times: "×",
  }),
);

/** Decodes numeric character references, and the named ones that models write. */
export function decodeEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|([a-z]+));/gi, (whole, number?: string, name?: string) => {
    if (name) return NAMED.get(name) ?? whole;
    const point = Number(`0${number}`);
    return point > 0 && point <= 0x10ffff ? String.fromCodePoint(point) : whole;
  });
}
