import clsx from "clsx";
import { ChartNoAxesGantt, FileDiff, FolderTree, Milestone, SquareTerminal, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { iconFor } from "@/features/files/icons";
import { useStrings } from "@/i18n";
import { baseName } from "@/lib/paths";
import { focusTab, type PlacedTab, selectTab } from "./store";
import { strings } from "./strings";
import { closeTab } from "./tabs";

const ICONS = {
  tree: FolderTree,
  review: FileDiff,
  trajectory: ChartNoAxesGantt,
  tasks: Milestone,
  terminal: SquareTerminal,
};

export function tabName(tab: PlacedTab, t: typeof strings.en): string {
  if (tab.kind === "tree") return t.files;
  if (tab.kind === "review") return t.review;
  if (tab.kind === "trajectory") return t.trajectory;
  if (tab.kind === "tasks") return t.tasks;
  return tab.kind === "file" ? baseName(tab.path) : tab.title;
}

export function TabStrip({ tabs, active, label }: { tabs: PlacedTab[]; active: PlacedTab; label: string }) {
  const t = useStrings(strings);
  const strip = useRef<HTMLDivElement>(null);
  const at = tabs.indexOf(active);
  useEffect(() => {
    strip.current?.children[at]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [at]);

  function onKeyDown(event: KeyboardEvent) {
    const steps: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 };
    const to = steps[event.key];
    const next = to === undefined ? undefined : tabs.at(to);
    if (next) {
      selectTab(next);
      strip.current?.querySelectorAll("button")[tabs.indexOf(next)]?.focus();
    } else if (event.key === "Delete" || event.key === "Backspace") closeTab(active);
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={strip}
      role="tablist"
      aria-label={label}
      className="flex min-w-0 gap-0.5 overflow-x-auto p-px [scrollbar-width:none]"
      onKeyDown={onKeyDown}
      onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
    >
      {tabs.map((tab) => {
        const Icon = tab.kind === "file" ? iconFor(tab.path) : ICONS[tab.kind];
        const selected = tab === active;
        return (
          <button
            key={tab.id}
            type="button"
            role="tab"
            aria-selected={selected}
            aria-keyshortcuts="Delete"
            tabIndex={selected ? 0 : -1}
            title={tab.kind === "file" ? tab.path : undefined}
            className={clsx(
              "group flex h-7 w-39 items-center gap-1.5 rounded-lg pr-1 pl-2 text-caption",
              selected ? "min-w-34 bg-selected" : "min-w-15 text-soft hover:bg-hover",
            )}
            onClick={({ target }) =>
              target instanceof Element && target.closest("[data-close]") ? closeTab(tab) : focusTab(tab)
            }
            onAuxClick={({ button }) => button === 1 && closeTab(tab)}
          >
            <Icon className="size-3.5" />
            <span className="flex-1 truncate text-left">{tabName(tab, t)}</span>
            {/* A tab may hold no other control, so the keyboard closes it with Delete. */}
            <span
              data-close
              aria-hidden
              title={t.closeTab}
              className={clsx("rounded-sm p-0.75 text-soft hover:bg-selected", !selected && "hidden group-hover:block")}
            >
              <X className="size-3.5" />
            </span>
          </button>
        );
      })}
    </div>
  );
}
