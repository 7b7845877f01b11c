/** Splits at spaces outside quotes. A backslash is an ordinary character, as Windows paths need. */
export function splitCommandLine(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** The line that splits into these words. */
export function joinCommandLine(words: string[]): string {
  const quoted = (word: string) => `"${word.replaceAll('"', `"'"'"`)}"`;
  return words.map((word) => (/^[^\s"']+$/.test(word) ? word : quoted(word))).join(" ");
}
