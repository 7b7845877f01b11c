// The manual holds together: its links lead somewhere, and its contents list every page.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const DOCS = join(ROOT, "docs");
const PAGES = readdirSync(DOCS, { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".md"))
  .map((path) => join(DOCS, path));
const OUTSIDE = ["README.md", "README.zh-CN.md", "CHANGELOG.md", "llms.txt"].map((name) => join(ROOT, name));

/** As GitHub and mdBook make it. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

function read(page: string) {
  const [links, anchors]: [string[], string[]] = [[], []];
  marked.walkTokens(marked.lexer(readFileSync(page, "utf8")), (token) => {
    if (token.type === "heading") anchors.push(anchorOf(token.text));
    if (token.type === "link" || token.type === "image") links.push(token.href);
    if (token.type === "html") links.push(...(token.raw.match(/(?<=\bsrc(set)?=")[^"]+/g) ?? []));
  });
  const local = links.filter((link) => !/^[a-z]+:/.test(link));
  const targets = local.map((link) => {
    const [path, anchor] = decodeURI(link).split("#");
    return { page, link, file: path ? join(dirname(page), path) : page, anchor };
  });
  return { anchors, targets };
}

const manual = new Map([...PAGES, ...OUTSIDE].map((page) => [page, read(page)]));
const targets = [...manual.values()].flatMap(({ targets }) => targets);
const named = ({ page, link }: { page: string; link: string }) => `${relative(ROOT, page)}: ${link}`;

test("each link leads to a file, and to a heading that it has", () => {
  const broken = targets.filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !manual.get(file)?.anchors.includes(anchor)),
  );
  expect(broken.map(named)).toEqual([]);
});

test("no page links to what the site would not have", () => {
  const isOnSite = (file: string) => file.startsWith(DOCS + sep) && file !== join(DOCS, "SUMMARY.md");
  expect(targets.filter(({ page, file }) => PAGES.includes(page) && !isOnSite(file)).map(named)).toEqual([]);
});

test("the contents list every page, and every picture is shown", () => {
  const contents = join(DOCS, "SUMMARY.md");
  const listed = targets.filter(({ page }) => page === contents).map(({ file }) => file);
  expect([contents, ...listed].sort()).toEqual([...PAGES].sort());
  const pictures = readdirSync(join(DOCS, "images")).map((name) => join(DOCS, "images", name));
  expect(pictures.filter((picture) => !targets.some(({ file }) => file === picture))).toEqual([]);
});
