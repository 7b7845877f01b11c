// The kernel speaks English, and its log keeps what it said. So a message is translated by finding the template that
// it was made from: see "Messages of the kernel" in docs/accessibility.md.

/** Translations by English template, such as `"Could not {0}: {1}": "无法{0:phrase}：{1:phrase}"`. */
export type Catalog = Record<string, string>;

/** `{0}` is a value, which stays as it is. `{0:phrase}` holds the kernel's own words, and is translated in turn. */
export const PLACE = /\{(\d+)(:phrase)?\}/g;

/** Of phrases within phrases. */
const DEEPEST = 4;
/** How many sentences before the last may begin a hint. */
const LONGEST_HINT = 4;
/** A text that is longer, or has more lines, holds a program's output. These bound the work. */
const LONGEST = 10_000;
const MOST_LINES = 100;

/** The values between a template's fixed parts, if the text has that form. */
function valuesIn(text: string, [first = "", ...others]: string[]) {
  const last = others.pop() ?? "";
  if (text.length < first.length + last.length || !text.startsWith(first) || !text.endsWith(last)) return null;
  let rest = text.slice(first.length, text.length - last.length);
  const values = [];
  for (const part of others) {
    const at = rest.indexOf(part);
    if (at < 0) return null;
    values.push(rest.slice(0, at));
    rest = rest.slice(at + part.length);
  }
  return [...values, rest];
}

/** Whether a value is a piece of an English sentence, as against a name, a path or a quotation. `before` leads to it. */
function isProse(value: string, before: string) {
  if (/(?:[`"(\n]|: )$/.test(before) || /^(?:"|\S*[/\\])/.test(value)) return false;
  return (value.match(/(?:^|\s)[a-z]+[.:]?(?=\s|$)/g)?.length ?? 0) > 1;
}

/** Gives a function that translates a message, or gives `null` for one that no template fits. */
export function translator(catalog: Catalog) {
  const whole = new Map(Object.entries(catalog));
  const templates = [...whole]
    .map(([english, translation]) => ({ parts: english.split(/\{\d+\}/), translation }))
    .filter(({ parts }) => parts.length > 1)
    // Of two that fit, the one that says more is meant.
    .sort((one, other) => other.parts.join("").length - one.parts.join("").length);

  function single(text: string, depth: number): string | null {
    const exact = whole.get(text);
    if (exact !== undefined) return exact;
    for (const { parts, translation } of templates) {
      const values = valuesIn(text, parts);
      if (!values) continue;
      const words = parts.join(" ").match(/[a-z]+/gi)?.length ?? 0;
      let [hasPhrase, hasProse] = [false, false];
      const filled = translation.replace(PLACE, (_, index: string, isPhrase?: string) => {
        const value = values[Number(index)] ?? "";
        const phrase = isPhrase && depth < DEEPEST ? translate(value, depth + 1) : null;
        hasPhrase ||= phrase !== null;
        hasProse ||= phrase === null && isProse(value, parts[Number(index)] ?? "");
        return phrase ?? value;
      });
      // One of signs alone, such as "{0}: {1}", or of a word or two, such as "{0} cannot {1}", fits much that the
      // kernel never said. Plain English reads better than a sentence with one word translated.
      if (words === 0 ? hasPhrase : words > 2 || !hasProse) return filled;
    }
    return null;
  }

  /** An error that is quoted in another, or kept as text, is its message, a full stop and its hint. */
  function withHint(text: string, depth: number) {
    if (!text.endsWith(".")) return null;
    const stops = [...text.matchAll(/\. (?=[A-Z`])/g)].slice(-LONGEST_HINT);
    for (const { index } of stops) {
      const hint = single(text.slice(index + 2), DEEPEST);
      if (hint === null) continue;
      const message = text.slice(0, index);
      return `${single(message, depth) ?? message}。${hint}`;
    }
    return null;
  }

  /** The kernel often puts a name before a phrase: "a.png" and "is not an image". */
  function withSubject(text: string, depth: number) {
    const at = text.search(/ (?:is|has|was|does|cannot|could) /);
    const subject = text.slice(0, at);
    if (at < 1 || subject.includes("\n") || /^(?:the|this|it)\b(?![.-])/i.test(subject) || isProse(subject, ""))
      return null;
    const phrase = single(text.slice(at + 1), depth);
    return phrase && `${subject} ${phrase}`;
  }

  /** For a list of problems, and for a message with a program's output beneath it. */
  function byLine(text: string, depth: number) {
    if (!text.includes("\n")) return null;
    const lines = text.split("\n", MOST_LINES);
    const translations = lines.map((line) => translate(line, depth));
    if (translations.every((line) => line === null)) return null;
    return lines.map((line, index) => translations[index] ?? line).join("\n") + text.slice(lines.join("\n").length);
  }

  function translate(text: string, depth: number): string | null {
    if (text.length > LONGEST) return byLine(text, depth);
    return (
      whole.get(text) ?? withHint(text, depth) ?? single(text, depth) ?? withSubject(text, depth) ?? byLine(text, depth)
    );
  }

  return (text: string) => translate(text, 0);
}
