import { ArrowLeft, ArrowRight, Columns2, Rows2, SquareX } from "lucide-react";
import { useSettingsPage } from "@/features/settings/page";
import type { Locale } from "@/i18n";
import type { Action } from "@/lib/actions";
import { panesOf, type Side } from "./layout";
import { canSplit, closePane, focusPane, splitPane, usePanes } from "./store";
import { strings } from "./strings";

const says = (key: keyof typeof strings.en) => (locale: Locale) => strings[locale][key];
const inView = () => !useSettingsPage.getState().open;
const several = () => inView() && panesOf(usePanes.getState().layout).length > 1;

const split = (side: Side) => ({
  enabled: () => inView() && canSplit(usePanes.getState()),
  run: () => splitPane(usePanes.getState().focused, side),
});

const step = (by: 1 | -1) => ({
  enabled: several,
  run() {
    const { layout, focused } = usePanes.getState();
    const panes = panesOf(layout);
    focusPane(panes.at((panes.indexOf(focused) + by) % panes.length) ?? focused);
  },
});

export const actions: Action[] = [
  { id: "pane.split_right", label: says("splitRight"), icon: Columns2, keys: "Mod+\\", ...split("right") },
  { id: "pane.split_down", label: says("splitDown"), icon: Rows2, keys: "Mod+Shift+\\", ...split("bottom") },
  { id: "pane.next", label: says("next"), icon: ArrowRight, keys: "Mod+]", ...step(1) },
  { id: "pane.previous", label: says("previous"), icon: ArrowLeft, keys: "Mod+[", ...step(-1) },
  {
    id: "pane.close",
    label: says("close"),
    icon: SquareX,
    keys: "Mod+Alt+W",
    enabled: several,
    run: () => closePane(usePanes.getState().focused),
  },
];
