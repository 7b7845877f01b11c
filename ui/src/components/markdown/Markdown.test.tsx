import { renderToStaticMarkup } from "react-dom/server";
import { describe, expect, test } from "vitest";
import { lex, streamingLexer } from "./blocks";
import { type FilePlace, fileInCode, fileInLink } from "./filePaths";
import { Markdown } from "./Markdown";

const html = (text: string) => renderToStaticMarkup(<Markdown text={text} />);
/** The elements inside the two wrappers. */
const tags = (text: string) => [...html(text).matchAll(/<([a-z\d]+)/g)].map(([, tag]) => tag).slice(2);

describe("untrusted text", () => {
  test.each([
    "<script>alert(1)</script>",
    "a <img src=x onerror=alert(1)> b",
    '<iframe src="https://example.com"></iframe>',
    "<style>body { display: none }</style>",
    "&lt;b&gt;decoded&#60;/b&#x3e;",
  ])("HTML is shown as text: %s", (text) => {
    expect(tags(text)).toEqual(["p"]);
    expect(html(text)).toContain("&lt;");
  });

  test.each([
    "[a](javascript:alert(1))",
    "[a](JaVa&#x53;cript:alert(1))",
    "[a](data:text/html,hi)",
    "[a](file:///etc/hosts)",
    "[a](//example.com)",
    "[a](src/main.rs)",
    "<javascript:alert(1)>",
  ])("only the web and mail are linked: %s", (text) => {
    expect(tags(text)).toEqual(["p", "span"]);
  });

  test("a remote image becomes a link, and loads nothing", () => {
    const image = html("![chart](https://example.com/a.png)");
    expect(image).toContain('<a href="https://example.com/a.png"');
    expect(image).not.toMatch(/<img|<link|src=/);
  });
});

test("ordinary Markdown becomes elements", () => {
  expect(tags("# T\n\n**b** `c` [l](mailto:a@b.c)\n\n1. x\n\n|h|\n|-|\n|d|").join(" ")).toBe(
    "h1 p strong code a ol li div table thead tr th tbody tr td",
  );
});

describe("streaming", () => {
  const text = "Title\n===\n\n1. a\n\n2. b\n\n```js\nx\n\ny\n```\n\n| h |\n| - |\n| d |\n\n> q\nlazy\n\nend *now*";

  test.each([text, text.replaceAll("\n", "\r\n")])("each step gives the blocks that reading it whole would", (text) => {
    const lexStream = streamingLexer();
    for (let end = 0; end <= text.length; end++)
      expect(lexStream(text.slice(0, end))).toEqual([...lex(text.slice(0, end))]);
  });

  test("earlier blocks are kept as they are, unless their text is taken back", () => {
    const lexStream = streamingLexer();
    const [first] = lexStream("one\n\ntwo\n\nthree");
    expect(lexStream("one\n\ntwo\n\nthree and four")[0]).toBe(first);
    expect(lexStream("other").map((token) => token.raw)).toEqual(["other"]);
  });
});

test("terminal escapes are dropped", () => {
  expect(html("a\x1b]0;title\x07\x1b[31mb\x9b2J\x08c")).toContain("<p>abc</p>");
});

test.each([
  ["$x^2$ and \\(y\\)", 2],
  ["$$\na = b\n\n- c\n$$", 1],
  ["So:\n\\[ a \\]\nand so on", 1],
  ["It costs $5 or $6, from $HOME/$USER or $A:$B", 0],
  ["Run s/^3$/three/;s/^15$/ on it", 0],
  ["CO$_2$ at 10$^{-3}$ is 3$\\times$ that", 3],
  ["当$x$为零", 1],
  ["`$x$` and \\$y\\$ and \\[1\\]", 0],
])("%j holds %i formulas", (text, count) => {
  expect(html(text).split("data-formula").length - 1).toBe(count);
});

test.each<readonly [string, FilePlace | null]>([
  ["src/main.rs:12:5", { path: "src/main.rs", line: 12 }],
  ["main.rs", { path: "main.rs" }],
  ["C:\\code\\a.txt:3", { path: "C:\\code\\a.txt", line: 3 }],
  ...["user.name", "a/b", "1.5", "*.rs", "cat a/b.rs", "https://a.b/c.rs", "\\\\host\\a.rs"].map(
    (code) => [code, null] as const,
  ),
])("the inline code %s names %j", (code, file) => {
  expect(fileInCode(code)).toEqual(file);
});

test.each<readonly [string, FilePlace | null]>([
  ["docs/my%20page.md#L4-L9", { path: "docs/my page.md", line: 4 }],
  ["file:///project/a.rs:7", { path: "/project/a.rs", line: 7 }],
  ["README.md#install", { path: "README.md" }],
  ...["#top", "javascript:1+1", "//example.com/a", "file://host/a", "%"].map((href) => [href, null] as const),
])("the link %s leads to %j", (href, file) => {
  expect(fileInLink(href)).toEqual(file);
});
