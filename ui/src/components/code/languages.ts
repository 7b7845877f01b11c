import type { Grammar } from "./grammars";

/** The other names of each grammar: what follows a code fence, a file's extension, or a file's whole name. */
const ALIASES: Record<Grammar, string> = {
  c: "h",
  cpp: "c++ cc cxx hpp",
  csharp: "c# cs",
  css: "scss less",
  dart: "",
  diff: "patch",
  docker: "dockerfile",
  elixir: "ex exs",
  go: "golang",
  haskell: "hs",
  hcl: "terraform tf",
  html: "htm vue svelte",
  ini: "cfg conf properties",
  java: "",
  json: "jsonc json5 jsonl",
  kotlin: "kt kts",
  lua: "",
  makefile: "make mk",
  markdown: "md mdx",
  nix: "",
  php: "",
  powershell: "ps1 pwsh",
  python: "py pyi",
  ruby: "rb",
  rust: "rs",
  scala: "",
  bash: "console sh shell shellscript zsh",
  sql: "",
  swift: "",
  toml: "",
  tsx: "javascript js jsx cjs mjs",
  typescript: "ts cts mts",
  xml: "plist svg",
  yaml: "yml",
  zig: "",
};

const BY_NAME = new Map(
  (Object.keys(ALIASES) as Grammar[]).flatMap((grammar) =>
    `${grammar} ${ALIASES[grammar]}`
      .trim()
      .split(" ")
      .map((name) => [name, grammar] as const),
  ),
);

/** The grammar for a language's name or a file's path. */
export const grammarFor = (name: string) =>
  BY_NAME.get(
    name
      .toLowerCase()
      .split(/[./\\]/)
      .at(-1) ?? "",
  );
