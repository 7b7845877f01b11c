import { Lexer, Marked, type Token, type TokensList } from "marked";
import { mathSyntax } from "./mathSyntax";

/** Inline syntax costs more than linear time, so a paragraph longer than this stays plain. */
const LONGEST_INLINE = 20_000;
/** Each level is a call, here and in drawing, so what lies deeper stays plain too. */
const DEEPEST = 32;

class BoundedLexer extends Lexer {
  private depth = 0;

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): TokensList;
  override blockTokens(source: string, tokens: Token[] = [], clipped?: boolean): Token[] {
    return this.deeper(source, tokens, () => super.blockTokens(source, tokens, clipped));
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (source.length > LONGEST_INLINE) return plain(source, tokens);
    return this.deeper(source, tokens, () => super.inlineTokens(source, tokens));
  }

  private deeper(source: string, tokens: Token[], read: () => Token[]): Token[] {
    if (this.depth >= DEEPEST) return plain(source, tokens);
    this.depth++;
    const found = read();
    this.depth--;
    return found;
  }
}

function plain(source: string, tokens: Token[]): Token[] {
  tokens.push({ type: "text", raw: source, text: source });
  return tokens;
}

const { defaults } = new Marked({ gfm: true, breaks: true, extensions: mathSyntax });

export const lex = (text: string, breaks = true): Token[] => new BoundedLexer({ ...defaults, breaks }).lex(text);

/**
 * Makes a lexer for a text that grows. It reads only the end again, and gives the earlier blocks as the same
 * objects, so that they are not drawn again.
 */
export function streamingLexer(): (text: string) => Token[] {
  let settled: Token[] = [];
  let settledText = "";

  return (text) => {
    if (!text.startsWith(settledText)) [settled, settledText] = [[], ""];
    const fresh = lex(text.slice(settledText.length));
    const blocks = [...settled, ...fresh];

    // The last two stay open: "2" after a list is a paragraph until its "." makes it part of the list.
    const starts = fresh.flatMap((token, index) => (token.type === "space" ? [] : [index]));
    const closed = fresh.slice(0, starts.at(-2) ?? 0);
    const closedText = settledText + closed.map((token) => token.raw).join("");
    // The lexer rewrites some input, such as carriage returns. Then there is no telling where the blocks end.
    if (text.startsWith(closedText)) [settled, settledText] = [[...settled, ...closed], closedText];
    return blocks;
  };
}
