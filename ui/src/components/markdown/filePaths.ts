// Recognises the files that a reply names.

import { grammarFor } from "../code/languages";

export interface FilePlace {
  path: string;
  line?: number;
}

const LONGEST_PATH = 1024;
/** `:12`, `:12:5`, `:12-20`, `#L12` or `#L12-L20`. */
const LINE = /(?::(\d+)(?:[:-]\d+)?|#L(\d+)(?:C\d+)?(?:-L?\d+)?)$/;

function withLine(text: string): FilePlace | null {
  const suffix = LINE.exec(text);
  const path = text.slice(0, suffix?.index);
  // Neither a scheme nor another machine's share is a file here, though a drive is.
  if (!path || path.length > LONGEST_PATH || /^[\\/]{2}|[:\p{Cc}]/u.test(path.replace(/^[a-z]:(?=[\\/])/i, ".")))
    return null;
  return { path, line: suffix ? Number(suffix[1] ?? suffix[2]) : undefined };
}

/** The file that a link leads to, if it leads to one. */
export function fileInLink(href: string): FilePlace | null {
  try {
    const text = decodeURIComponent(href.replace(/^file:\/\/(?:\/(?=[a-z]:)|(?=\/))/i, ""));
    return withLine(LINE.test(text) ? text : text.replace(/#.*/, ""));
  } catch {
    return null;
  }
}

/** The file that inline code names. `a/b.c` is taken for one; a bare `b.c` only if its ending is a known language's. */
export function fileInCode(code: string): FilePlace | null {
  const file = /[\s*?<>|(){}=,;'"$]/.test(code) ? null : withLine(code);
  if (!file || !/[^\\/]\.[a-z][a-z\d]{0,9}$/i.test(file.path)) return null;
  const isAddress = /^[\w-]+\.(?:com|org|net|io|dev)\//.test(file.path);
  return !isAddress && (/[\\/]/.test(file.path) || file.line || grammarFor(file.path)) ? file : null;
}
