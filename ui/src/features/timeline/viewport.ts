// Which rows are drawn, and where the view stands among them. It works on the DOM directly, so that a reply that
// grows is followed without React, and a view that is held does not move whatever loads, grows or goes above it.

import type { Place } from "./places";
import type { Row } from "./rows";

/** This close to the end counts as being there. */
const NEAR = 4;
/** The most that a block which is drawn anew is taken to move the view. */
const SLIP = 150;
const ESTIMATED_HEIGHTS = { item: 56, run: 28, turn: 36, undone: 36, delegate: 120 };
const LEAST_OVERSCAN = 400;
/** How much of the previous turn shows above a pinned prompt. */
const PIN_GAP = 12;
/** The space after the last row. */
export const END_GAP = 12;

/** The rows from `from` up to `to` are drawn. Spacers of these heights stand for the others. */
export interface Span {
  from: number;
  to: number;
  above: number;
  below: number;
}

export interface Drawing {
  rows: Row[];
  span: Span;
  /** The last row is the session's last. */
  holdsEnd: boolean;
  /** The key of the row that stays at the top until what follows it fills the view. */
  pinned: string | null;
}

export interface Sight {
  /** Null while the end is followed. */
  place: Place | null;
  /** The end is out of view. */
  away: boolean;
  /** The turn that is being read. */
  turn: number;
}

interface Parts {
  scroller: HTMLElement;
  /** Holds the spacers and the list. */
  sheet: HTMLElement;
  list: HTMLElement;
}

export class Viewport {
  private parts: Parts | null = null;
  private drawing: Drawing | null = null;
  private readonly heights = new Map<string, number>();
  private last = { top: 0, height: 0, end: 0 };
  /** A long reply lays out its runs of blocks only as they come near, so the view also holds on to one of those. */
  private inner: { element: Element; top: number } | null = null;
  private resumeAtEnd = false;

  constructor(
    private place: Place | null,
    private readonly redraw: () => void,
    private readonly onSight: (sight: Sight) => void,
  ) {}

  attach(parts: Parts): () => void {
    this.parts = parts;
    const resizes = new ResizeObserver(this.settle);
    resizes.observe(parts.scroller, { box: "border-box" });
    resizes.observe(parts.list);
    const listeners = new AbortController();
    const options = { signal: listeners.signal, passive: true };
    const { scroller } = parts;
    scroller.addEventListener("scroll", () => scroller.scrollTop !== this.last.top && this.settle(), options);
    // These are heard a frame before their scroll, which a fast stream would otherwise undo.
    scroller.addEventListener("wheel", (event) => event.deltaY < 0 && this.leave(event), options);
    scroller.addEventListener("keydown", (event) => /^(ArrowUp|PageUp)$/.test(event.key) && this.leave(event), options);
    return () => {
      resizes.disconnect();
      listeners.abort();
      this.parts = null;
    };
  }

  /** The rows to draw: those in view, and a screenful on each side. */
  span(rows: Row[]): Span {
    const { place } = this;
    const view = this.last.height || innerHeight;
    const overscan = Math.max(view, LEAST_OVERSCAN);
    const start = place ? indexOf(rows, place) : rows.length;
    const offset = place?.offset ?? -view;
    let [from, to] = [start, start];
    for (let room = overscan - Math.min(offset, 0); from > 0 && room > 0; ) room -= this.heightOf(rows[--from]);
    for (let room = offset + view + overscan; to < rows.length && room > 0; ) room -= this.heightOf(rows[to++]);
    return { from, to, above: this.heightOfAll(rows.slice(0, from)), below: this.heightOfAll(rows.slice(to)) };
  }

  /** Called after each drawing, before it is painted. */
  drawn(drawing: Drawing) {
    if (drawing.rows !== this.drawing?.rows && this.heights.size > 2 * drawing.rows.length) {
      const keys = new Set(drawing.rows.map(({ key }) => key));
      for (const key of this.heights.keys()) if (!keys.has(key)) this.heights.delete(key);
    }
    this.drawing = drawing;
    this.settle();
  }

  /** Goes to a place, or with none, follows the end. It takes effect with the next drawing. */
  goTo(place: Place | null) {
    this.place = place;
    this.inner = null;
    this.last.top = this.parts?.scroller.scrollTop ?? 0;
    this.redraw();
  }

  /** Leaves the view where it is while the user opens something. If the end stays in view, following goes on. */
  hold() {
    this.resumeAtEnd = this.place === null;
    this.stay();
  }

  /** Stops following the end. */
  stay() {
    this.place = this.here();
  }

  here(): Place | null {
    return this.place ?? this.placeAt(this.last.top);
  }

  draws(key: string): boolean {
    const { rows = [], span } = this.drawing ?? {};
    return rows.slice(span?.from, span?.to).some((row) => row.key === key);
  }

  private leave({ target }: Event) {
    // An output that can still scroll up takes the movement for itself.
    for (let box = target; box instanceof Element && box !== this.parts?.scroller; box = box.parentElement)
      if (box.scrollTop > 0) return;
    if (this.last.top > 0) this.stay();
  }

  private readonly settle = () => {
    if (!this.parts || !this.drawing) return;
    const { scroller, sheet, list } = this.parts;
    const { rows, span, holdsEnd, pinned } = this.drawing;
    const { scrollTop, clientHeight: height } = scroller;
    if (height === 0) {
      this.last.height = 0;
      return;
    }

    // The browser also moves the view up, when there is no longer enough below it.
    const forced = scroller.scrollHeight - height - scrollTop <= 1 || height !== this.last.height;
    // WebKit does so even half way through a layout, as when a paragraph becomes a table, and does not move it back.
    const slipped = !this.place && scroller.scrollHeight - height !== this.last.end && this.last.top - scrollTop < SLIP;
    const moved = (forced || slipped) && scrollTop < this.last.top ? 0 : scrollTop - this.last.top;
    Array.from(list.children).forEach((element, index) => {
      this.heights.set(rows[span.from + index]?.key ?? "", element.getBoundingClientRect().height);
    });
    const pin = holdsEnd && pinned ? rows.findLastIndex(({ key }) => key === pinned) : -1;
    const pinRoom = pin > 0 ? this.heightOfAll(rows.slice(0, pin)) + height - PIN_GAP : 0;
    // The sheet shrinks only here. If it did so while rows were being replaced, WebKit would move the view up.
    const filled = span.above + list.offsetHeight + span.below + END_GAP;
    const room = `${Math.round(Math.max(pinRoom, filled))}px`;
    if (sheet.style.minHeight !== room) sheet.style.minHeight = room;
    const end = scroller.scrollHeight - height;

    let top = scrollTop;
    if (this.place) {
      const rowTop = this.heightOfAll(rows.slice(0, indexOf(rows, this.place)));
      const shift = this.inner?.element.isConnected ? topInRow(this.inner.element) - this.inner.top : 0;
      top = rowTop + this.place.offset + shift + moved;
    }
    const reached = moved > 0 ? scrollTop >= this.last.end - NEAR : this.resumeAtEnd && top >= end - NEAR;
    const following = holdsEnd && (this.place ? reached : moved > -1);
    if (following) top = end;
    if (Math.abs(top - scrollTop) >= 1) scroller.scrollTop = top;

    this.resumeAtEnd = false;
    this.last = { top: scroller.scrollTop, height, end };
    this.place = following ? null : this.placeAt(this.last.top);
    this.inner = this.place && innerAnchor(scroller, list.children[indexOf(rows, this.place) - span.from]);

    const atEnd = holdsEnd && this.last.top >= end - NEAR;
    // The blank room under a pinned prompt is nothing to go to.
    const away = !holdsEnd || (!atEnd && this.last.top + height < filled - NEAR);
    const reading = atEnd ? rows.at(-1) : rows[this.rowAt(this.last.top + 2 * PIN_GAP).index];
    this.onSight({ place: this.place, away, turn: reading?.turn ?? 0 });
    const wanted = this.span(rows);
    // Drawing more than is wanted does no harm, and to drop rows at once could make the two chase each other.
    if (wanted.from < span.from || wanted.to > span.to || wanted.from > span.from + 8) this.redraw();
  };

  private rowAt(top: number): { index: number; offset: number } {
    const rows = this.drawing?.rows ?? [];
    let [index, offset] = [0, top];
    while (index < rows.length - 1 && offset >= this.heightOf(rows[index])) offset -= this.heightOf(rows[index++]);
    return { index, offset };
  }

  private placeAt(top: number): Place | null {
    const { index, offset } = this.rowAt(top);
    const row = this.drawing?.rows[index];
    return row ? { key: row.key, item: row.first, offset } : null;
  }

  private heightOf(row: Row | undefined): number {
    return row ? (this.heights.get(row.key) ?? ESTIMATED_HEIGHTS[row.type]) : 0;
  }

  private heightOfAll(rows: Row[]): number {
    return rows.reduce((sum, row) => sum + this.heightOf(row), 0);
  }
}

/** A place's row, or else the one that its item is folded into, or else the nearest. */
function indexOf(rows: Row[], { key, item }: Place): number {
  const exact = rows.findIndex((row) => row.key === key);
  if (exact >= 0) return exact;
  const nearest = rows.findIndex(({ last }) => last >= item);
  return nearest >= 0 ? nearest : Math.max(0, rows.length - 1);
}

const topInRow = (element: Element) =>
  element.getBoundingClientRect().top - (element.closest("[data-row]")?.getBoundingClientRect().top ?? 0);

function innerAnchor(scroller: Element, row: Element | undefined) {
  const runs = Array.from(row?.querySelectorAll("[data-run]") ?? []);
  if (runs.length < 2) return null;
  const { top } = scroller.getBoundingClientRect();
  const element = runs.find((run) => run.getBoundingClientRect().bottom > top);
  return element ? { element, top: topInRow(element) } : null;
}
