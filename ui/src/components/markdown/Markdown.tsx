import clsx from "clsx";
import { Image, Square, SquareCheck } from "lucide-react";
import type { MarkedToken, Token, Tokens } from "marked";
import { createElement, memo, type ReactNode, useMemo, useState } from "react";
import { useStrings } from "@/i18n";
import { CodeBlock } from "../code/CodeBlock";
import { ExternalLink } from "../ExternalLink";
import { strings } from "../strings";
import { lex, streamingLexer } from "./blocks";
import { decodeEntities } from "./entities";

interface MarkdownProps {
  text: string;
  streaming?: boolean;
  className?: string;
}

/** Draws untrusted Markdown. Tokens become elements one by one, so HTML is only ever text, and no image loads. */
export function Markdown({ text, streaming, className }: MarkdownProps) {
  const [lexStream] = useState(streamingLexer);
  // The finished text is read whole once, as a link may be defined long after its use.
  const blocks = useMemo(() => (streaming ? lexStream(text) : lex(text)), [text, streaming, lexStream]);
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

// With no extensions, the lexer makes only its own kinds of token.
const Node = memo(({ token }: { token: Token }) => draw(token as MarkedToken));

function draw(token: MarkedToken): ReactNode {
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
      return <code>{token.text}</code>;
    case "link":
      return <ExternalLink href={decodeEntities(token.href)}>{drawAll(token.tokens)}</ExternalLink>;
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
    <ExternalLink href={image.href}>
      <Image className="mr-1 inline size-3.5 align-[-2px]" />
      {image.text || t.image}
    </ExternalLink>
  );
}

function Table({ table }: { table: Tokens.Table }) {
  const row = (tag: "th" | "td", cells: Tokens.TableCell[], key = 0) => (
    <tr key={key}>
      {cells.map(({ align, tokens }, key) => createElement(tag, { key, style: { textAlign: align } }, drawAll(tokens)))}
    </tr>
  );
  return (
    <div className="overflow-x-auto rounded-lg border">
      <table>
        <thead>{row("th", table.header)}</thead>
        <tbody>{table.rows.map((cells, index) => row("td", cells, index))}</tbody>
      </table>
    </div>
  );
}
