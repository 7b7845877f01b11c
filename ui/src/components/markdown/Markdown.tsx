import clsx from "clsx";
import { Image, Square, SquareCheck } from "lucide-react";
import type { MarkedToken, Token, Tokens } from "marked";
import { createElement, memo, type ReactNode, use, useMemo, useState } from "react";
import { useStrings } from "@/i18n";
import { externalUrl } from "@/kernel";
import { withoutEscapes } from "@/lib/text";
import { CodeBlock } from "../code/CodeBlock";
import { ExternalLink } from "../ExternalLink";
import { strings } from "../strings";
import { lex, streamingLexer } from "./blocks";
import { decodeEntities } from "./entities";
import { FileLink, FileOpener } from "./FileLink";
import { Formula } from "./Formula";
import { fileInCode, fileInLink } from "./filePaths";
import type { MathToken } from "./mathSyntax";

interface MarkdownProps {
  text: string;
  streaming?: boolean;
  /** The text is hard-wrapped, as files are, so a line end is only a space. */
  reflow?: boolean;
  className?: string;
}

/** Draws untrusted Markdown. Tokens become elements one by one, so HTML is only ever text, and no image loads. */
export function Markdown({ text, streaming, reflow, className }: MarkdownProps) {
  const [lexStream] = useState(streamingLexer);
  // The finished text is read whole once, as a link may be defined long after its use.
  const blocks = useMemo(
    () => (streaming ? lexStream(withoutEscapes(text)) : lex(withoutEscapes(text), !reflow)),
    [text, streaming, reflow, lexStream],
  );
  const runs = Array.from({ length: Math.ceil(blocks.length / RUN) }, (_, index) => (
    <Run key={index} blocks={blocks.slice(index * RUN, (index + 1) * RUN)} />
  ));
  return <div className={clsx("prose", className)}>{runs}</div>;
}

/** Blocks are drawn in runs of this many, so that a delta costs as little in a long reply as in a short one. */
const RUN = 64;

const Run = memo(
  ({ blocks }: { blocks: Token[] }) => <div data-run>{drawAll(blocks)}</div>,
  // Only the end of a text changes, so an equal last block means an equal run.
  (before, after) => before.blocks.at(-1) === after.blocks.at(-1),
);

const drawAll = (tokens: Token[]) => tokens.map((token, index) => <Node key={index} token={token} />);

/** Equal source draws equally, except that a link may be defined elsewhere, and a later item can loosen a list. */
const drawsAlike = (a: Token, b: Token) =>
  a === b ||
  (a.type === b.type &&
    a.raw === b.raw &&
    !a.raw.includes("]") &&
    ("loose" in a && a.loose) === ("loose" in b && b.loose));

const Node = memo(
  // The lexer makes only its own kinds of token, and formulas.
  ({ token }: { token: Token }) => draw(token as MarkedToken | MathToken),
  (before, after) => drawsAlike(before.token, after.token),
);

function draw(token: MarkedToken | MathToken): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading":
      return createElement(`h${token.depth}`, null, drawAll(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, drawAll(token.tokens));
    case "br":
    case "hr":
      return createElement(token.type);
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{drawAll(token.items)}</ol>
      ) : (
        <ul>{drawAll(token.items)}</ul>
      );
    case "list_item":
      return <li>{drawAll(token.tokens)}</li>;
    case "checkbox":
      return <TaskBox done={token.checked} />;
    case "table":
      return <Table table={token} />;
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/[\s,]/)[0] ?? ""} />;
    case "codespan":
      return <InlineCode code={token.text} />;
    case "math":
      return <Formula token={token} />;
    case "link":
      return <Link href={decodeEntities(token.href)}>{drawAll(token.tokens)}</Link>;
    case "image":
      return <ImageLink image={token} />;
    case "text":
      return token.tokens ? drawAll(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    case "html":
      if (/^<br\s*\/?>$/i.test(token.text)) return <br />;
      return token.block ? <p className="whitespace-pre-wrap">{token.text.trimEnd()}</p> : token.text;
    case "space":
    case "def":
      return null;
  }
}

function InlineCode({ code }: { code: string }) {
  const file = use(FileOpener) && fileInCode(code);
  if (!file) return <code>{code}</code>;
  return (
    <FileLink {...file} className="text-link">
      <code>{code}</code>
    </FileLink>
  );
}

function Link({ href, children }: { href: string; children: ReactNode }) {
  const file = externalUrl(href) ? null : fileInLink(href);
  // A path inside a link is not another link.
  const words = <FileOpener value={null}>{children}</FileOpener>;
  return file ? (
    <FileLink {...file} className="text-link underline decoration-link/30">
      {words}
    </FileLink>
  ) : (
    <ExternalLink href={href}>{words}</ExternalLink>
  );
}

function TaskBox({ done }: { done: boolean }) {
  const t = useStrings(strings);
  const Icon = done ? SquareCheck : Square;
  return (
    <Icon
      data-task
      role="img"
      aria-label={done ? t.done : t.notDone}
      className="mr-1.5 inline align-[-3px] text-faint"
    />
  );
}

function ImageLink({ image }: { image: Tokens.Image }) {
  const t = useStrings(strings);
  return (
    <Link href={image.href}>
      <Image className="mr-1 inline size-3.5 align-[-2px]" />
      {image.text || t.image}
    </Link>
  );
}

function Table({ table }: { table: Tokens.Table }) {
  const row = (tag: "th" | "td", cells: Tokens.TableCell[], key = 0) => (
    <tr key={key}>
      {cells.map(({ align, tokens }, key) => createElement(tag, { key, style: { textAlign: align } }, drawAll(tokens)))}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="overflow-x-auto rounded-lg border">
      <table>
        <thead>{row("th", table.header)}</thead>
        <tbody>{table.rows.map((cells, index) => row("td", cells, index))}</tbody>
      </table>
    </div>
  );
}
