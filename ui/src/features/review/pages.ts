// The text and pictures in view. Drawing asks for what it needs, and what was missing is fetched afterwards, one
// call at a time, so pages that scroll past in the meantime are never read.

import { highlight, highlightInWorker, type Span } from "@/components/code/highlight";
import { grammarFor } from "@/components/code/languages";
import {
  commands,
  type ReviewContent,
  type ReviewFile,
  type ReviewPage,
  type ReviewPageRef,
  type ReviewSide,
} from "@/kernel";
import { revealHidden } from "@/lib/text";
import type { Lines } from "./notes";

/** As in the kernel. */
const PAGE_LINES = 500;
const MOST_PAGES_AT_ONCE = 256;
/** A minified file's one line would take seconds to lay out. */
const LONGEST_LINE = 5000;
const LONGEST_HIGHLIGHTED = 100_000;
/** In characters. Each page counts for some, however short it is. */
const ROOM = 2_000_000;
const LEAST_WEIGHT = 4000;
const LONGEST_READ_AHEAD = 20_000;
const MOST_AHEAD_IN_PAGE = 20;
const MOST_QUOTED_LINES = 40;

export interface Line {
  /** With hidden characters spelt out, and without what follows. */
  text: string;
  ending: "LF" | "CRLF" | null;
  bom: boolean;
  /** It ends otherwise than the first line of its page. */
  odd: boolean;
  spans?: Span[];
}

interface Page {
  lines: Line[];
  url: string | null;
  gone: boolean;
  coloured: boolean;
  weight: number;
}

const cut = (text: string) => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text);

const bare = (line: string) => line.replace(/^\ufeff|\r?\n$/g, "");

const endingOf = (line = "") => (line.endsWith("\r\n") ? "CRLF" : line.endsWith("\n") ? "LF" : null);

function pageOf(page: ReviewPage | undefined): Page {
  const raw = page?.type === "lines" ? page.lines : [];
  const lines = raw.map((line): Line => {
    const ending = endingOf(line);
    return { text: revealHidden(cut(bare(line))), ending, bom: line[0] === "\ufeff", odd: ending !== endingOf(raw[0]) };
  });
  const url = page?.type === "image" ? page.url : null;
  const weight = lines.reduce((sum, { text }) => sum + text.length, LEAST_WEIGHT + (url?.length ?? 0));
  return { lines, url, gone: !page || page.type === "gone", coloured: lines.length === 0, weight };
}

function nameOf(content: ReviewContent): string {
  if (content.type === "git") return `${content.object} ${content.crlf}`;
  return content.type === "target" ? `> ${content.text}` : content.hash;
}

type Wanted = Map<string, ReviewPageRef & { path: string }>;

export class Pages {
  /** The least recently drawn comes first. */
  private readonly known = new Map<string, Page>();
  /** What the latest drawing asked for. */
  private readonly wanted: Wanted = new Map();
  /** What it will ask for if the view moves on. This comes along when something else is read. */
  private readonly ahead: Wanted = new Map();
  private readonly listeners = new Set<() => void>();
  private reading = false;
  private colouring = false;
  private changes = 0;
  /** Nothing more is read until `retry`. */
  failure: unknown = null;

  constructor(private readonly cwd: string) {}

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  version = () => this.changes;

  beginDrawing() {
    this.wanted.clear();
    this.ahead.clear();
  }

  /** Small files go by many a second, and a call and two drawings for each would cost frames. */
  expect({ path, old, new: fresh, hunks }: ReviewFile) {
    for (const side of hunks.length > 0 ? [old, fresh] : []) {
      if (!side || side.bytes > LONGEST_READ_AHEAD) continue;
      this.ahead.set(`${nameOf(side.content)} 0`, { content: side.content, page: 0, path });
    }
  }

  line(path: string, side: ReviewSide | null, index: number | null): Line | undefined {
    if (!side || index === null) return undefined;
    return this.want(path, side, Math.floor(index / PAGE_LINES))?.lines[index % PAGE_LINES];
  }

  picture(path: string, side: ReviewSide | null): string | null {
    return (side?.bytes && this.want(path, side, null)?.url) || null;
  }

  /** Whether something in view is no longer there to be read. */
  get stale(): boolean {
    return [...this.wanted.keys()].some((key) => this.known.get(key)?.gone);
  }

  endDrawing() {
    if (!this.reading && !this.failure) this.read();
    if (!this.colouring) this.colour();
  }

  retry() {
    this.failure = null;
    for (const [key, { gone }] of this.known) if (gone) this.known.delete(key);
    this.changed();
  }

  private want(path: string, { content }: ReviewSide, page: number | null): Page | undefined {
    const key = `${nameOf(content)} ${page}`;
    const known = this.known.get(key);
    if (known && !this.wanted.has(key)) {
      this.known.delete(key);
      this.known.set(key, known);
    }
    this.wanted.set(key, { content, page, path });
    return known;
  }

  private changed() {
    this.changes++;
    for (const listener of this.listeners) listener();
  }

  private async read() {
    if ([...this.wanted.keys()].every((key) => this.known.has(key))) return;
    const missing = [...this.wanted, ...this.ahead]
      .filter(([key]) => !this.known.has(key))
      .slice(0, MOST_PAGES_AT_ONCE);
    this.reading = true;
    try {
      const pages = await commands.reviewPages(
        this.cwd,
        missing.map(([, { content, page }]) => ({ content, page })),
      );
      for (const [index, [key]] of missing.entries()) this.known.set(key, pageOf(pages[index]));
    } catch (error) {
      this.failure = error;
    }
    this.reading = false;
    let weight = [...this.known.values()].reduce((sum, page) => sum + page.weight, 0);
    for (const [key, page] of this.known) {
      if (weight > ROOM && !this.wanted.has(key) && this.known.delete(key)) weight -= page.weight;
    }
    this.changed();
  }

  private async colour() {
    // What is in view comes first, and is drawn before the rest is begun.
    if (!(await this.colourAll(this.wanted))) await this.colourAll(this.ahead);
  }

  /** Says whether there was anything to do. */
  private async colourAll(pages: Wanted): Promise<boolean> {
    const jobs = [...pages].flatMap(([key, { path }]) => {
      const page = this.known.get(key);
      const grammar = page && !page.coloured && page.weight <= LONGEST_HIGHLIGHTED && grammarFor(path);
      if (!grammar) return [];
      page.coloured = true;
      // Small files add up, and what is out of sight must not take time from scrolling.
      const paint = pages === this.ahead && pages.size > MOST_AHEAD_IN_PAGE ? highlightInWorker : highlight;
      return paint(page.lines.map(({ text }) => text).join("\n"), grammar).then((spans) => {
        page.lines = page.lines.map((line, index) => ({ ...line, spans: spans[index] }));
      });
    });
    if (jobs.length === 0) return false;
    this.colouring = true;
    await Promise.all(jobs);
    this.colouring = false;
    this.changed();
    return true;
  }
}

/** The first of these lines, for a prompt; nothing if they are gone. */
export async function readQuote(cwd: string, { content }: ReviewSide, { first, last }: Lines): Promise<string | null> {
  const count = Math.min(last - first + 1, MOST_QUOTED_LINES);
  const page = Math.floor(first / PAGE_LINES);
  const pages = await commands.reviewPages(
    cwd,
    [page, page + 1].map((page) => ({ content, page })),
  );
  const lines = pages.flatMap((page) => (page.type === "lines" ? page.lines : [])).slice(first % PAGE_LINES);
  const quoted = lines.slice(0, count).map((line) => cut(bare(line)));
  return quoted.length === 0 ? null : [...quoted, ...(first + count <= last ? ["…"] : [])].join("\n");
}
