// Reads the kernel's source, so that a test can hold the catalog against it.

const TOKEN = /\/\/.*|b?'(?:\\.|[^\\'])'|\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^\\"])*"|->|[\w:]+!?|[.;=()[\]{}]/g;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", 0: "\0" };
/** What comes before a bracket whose text is an error's. */
const MAKERS = ["ReinsError::new", "ReinsError::invalid", "ReinsError::io", "ReinsError::read_only", "hint"];
/** Variables that are given to those. */
const HOLDERS = ["message", "hint"];

/** `"No {name:?} in {}"` as `No {0} in {1}`. */
function templateOf(literal: string) {
  let count = 0;
  const inner = literal.slice(literal.indexOf('"') + 1, literal.lastIndexOf('"'));
  const text = literal.startsWith("r")
    ? inner
    : inner.replace(/\\(?:\r?\n\s*|(.))/g, (_, sign?: string) => ESCAPES[sign ?? ""] ?? sign ?? "");
  return text.replace(/\{\{|\}\}|\{\w*(?::[^{}"]*)?\}/g, (place) =>
    place === "{{" || place === "}}" ? place.slice(1) : `{${count++}}`,
  );
}

const withoutTests = (source: string) => source.split(/^#\[cfg\((?:all\()?test\b.*\r?\nmod \w+ \{/m)[0] ?? "";

/** The names of the functions that make an error. */
export const errorMakersIn = (source: string) =>
  [...withoutTests(source).matchAll(/\bfn (\w+)[^{;]*\) -> ReinsError \{/g)].map(([, name = ""]) => name);

/** Each string of a Rust file as a template, and whether it is part of an error. `makers` are its crate's own. */
export function textsIn(source: string, makers: string[]) {
  const texts: { template: string; inError: boolean }[] = [];
  const scopes = [{ inError: false, statement: false }];
  let [before, last] = ["", ""];
  for (const [token] of withoutTests(source).matchAll(TOKEN)) {
    const scope = scopes.at(-1) ?? { inError: false, statement: false };
    const inError = scope.inError || scope.statement;
    if (token.startsWith("//")) continue;
    if (/^(r#*)?"/.test(token)) texts.push({ template: templateOf(token), inError });
    else if (token === "=") scope.statement ||= before === "let" && HOLDERS.includes(last);
    else if (token === ";") scope.statement = false;
    else if (")]}".includes(token)) scopes.pop();
    else if ("([{".includes(token)) {
      const isCall = token === "(" && (MAKERS.includes(last) || makers.includes(last.split("::").at(-1) ?? ""));
      const isMaker = token === "{" && last === "ReinsError" && !["struct", "impl", "for"].includes(before);
      // A fault in Reins is reported to its makers, in their language.
      scopes.push({ inError: last !== "ReinsError::internal" && (inError || isCall || isMaker), statement: false });
    }
    [before, last] = [last, token];
  }
  return texts;
}

/** Whether a template says something, as against being a name, a path or signs. */
export const hasWords = (template: string) =>
  template.includes(" ") && /[a-z]{2}/i.test(template.replace(/`[^`]*`/g, ""));
