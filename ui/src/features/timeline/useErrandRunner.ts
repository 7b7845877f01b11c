import { type RefObject, useEffect, useLayoutEffect } from "react";
import { useStore } from "zustand";
import { toastError } from "@/components/Toasts";
import { commands } from "@/kernel";
import { withoutEscapes } from "@/lib/text";
import { readOutline } from "./Minimap";
import { isReply, quote, selectedIn } from "./quote";
import { type Errand, takeErrand, useErrands } from "./reveal";
import type { TimelineView } from "./view";

const TINT_TIME = 2500;
const REPLY_SOUGHT_IN = 200;

/** Does what the rest of the interface asks of this timeline. */
export function useErrandRunner(view: TimelineView, frame: RefObject<HTMLElement | null>) {
  const session = view.live.id;
  const waiting = useErrands((errands) => errands[session]);
  useLayoutEffect(() => {
    const errand = waiting && takeErrand(session);
    if (errand) run(errand, view, frame.current).catch(toastError);
  }, [waiting, session, view, frame]);

  const target = useStore(view.store, (state) => state.target);
  useEffect(() => {
    if (!target?.tint) return;
    const timer = setTimeout(() => view.store.setState({ target: { ...target, tint: false } }), TINT_TIME);
    return () => clearTimeout(timer);
  }, [target, view]);
}

async function run(errand: Errand, view: TimelineView, frame: HTMLElement | null) {
  const session = view.live.id;
  const latestReply = async () =>
    (await commands.sessionPage(session, null, REPLY_SOUGHT_IN)).items.findLast(({ item }) => isReply(item));

  switch (errand.type) {
    case "item":
      return view.reveal({ item: errand.item, words: errand.words, nth: 0, tint: true });
    case "start":
      return view.showAtTop(1);
    case "end":
      return view.showEnd();
    case "find":
      return view.store.setState(({ finding }) => ({ finding: finding + 1 }));
    case "prompt": {
      const { turn } = view.store.getState();
      const outline = await readOutline(session);
      const entry =
        errand.step > 0 ? outline.find((entry) => entry.turn > turn) : outline.findLast((entry) => entry.turn < turn);
      if (entry) return view.showAtTop(entry.item);
      return errand.step > 0 ? view.showEnd() : view.showAtTop(1);
    }
    case "quote": {
      const selected = selectedIn(frame);
      if (selected) return quote(session, selected.item, selected.words);
      const reply = await latestReply();
      return reply && quote(session, reply.item.id, withoutEscapes(reply.text));
    }
    case "copy": {
      const reply = await latestReply();
      return reply && navigator.clipboard.writeText(withoutEscapes(reply.text));
    }
  }
}
