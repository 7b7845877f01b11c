/** Two letters for each name, such as "CC" for Claude Code. A name whose own are taken tries its later letters. */
export function initialsOf(names: string[]): Map<string, string> {
  const given = new Map<string, string>();
  for (const name of names) {
    const [[first = "", ...rest] = [], ...others] = name
      .split(/[\s_-]+|(?<=[a-z])(?=[A-Z])/)
      .map((word) => [...word.toUpperCase()]);
    const [initial, ...later] = others.flat();
    const pairs = [...(initial ? [initial] : []), ...rest, ...later].map((letter) => first + letter);
    const free = pairs.find((pair) => ![...given.values()].includes(pair));
    given.set(name, free ?? pairs[0] ?? first);
  }
  return given;
}
