/** Splits at spaces outside quotes. A backslash is an ordinary character, as Windows paths need. */
export function splitCommandLine(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
