/** How well a text answers a query, in lower case both: the lower the better, and Infinity for not at all. */
function distance(text: string, query: string): number {
  if (text.startsWith(query)) return 0;
  const parts = text.split(/[^\p{L}\p{N}]+/u);
  const words = query.split(/\s+/);
  if (words.every((word) => parts.some((part) => part.startsWith(word)))) return 1;
  if (words.every((word) => text.includes(word))) return 2;
  const initials = parts.map((part) => part.charAt(0)).join("");
  return initials.startsWith(query) ? 3 : Infinity;
}

/** The things that have a name that answers the query, best first, and otherwise in their own order. */
export function rank<T>(things: T[], query: string, namesOf: (thing: T) => string[]): T[] {
  const wanted = query.trim().toLowerCase();
  return things
    .map((thing) => ({ thing, far: Math.min(...namesOf(thing).map((name) => distance(name.toLowerCase(), wanted))) }))
    .filter(({ far }) => far < Infinity)
    .sort((a, b) => a.far - b.far)
    .map(({ thing }) => thing);
}
