import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { AtSign, ChevronDown, ChevronRight, ChevronsDownUp, RefreshCw, Search } from "lucide-react";
import { type KeyboardEvent, useId, useMemo, useRef, useState } from "react";
import { IconButton } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { goToFile } from "@/features/panel/actions";
import { openFile } from "@/features/panel/store";
import { useTabFocus } from "@/features/panel/useTabFocus";
import { useStrings } from "@/i18n";
import { baseName } from "@/lib/paths";
import { queryClient } from "@/lib/queryClient";
import { revealHidden } from "@/lib/text";
import { clamp } from "@/lib/values";
import { iconFor } from "./icons";
import { mentionFile } from "./mention";
import { pathOf, type Row } from "./rows";
import { strings } from "./strings";
import { useTree } from "./useTree";

const ROW_HEIGHT = 28;
/** Letters typed closer together than this are the start of one name. */
const TYPING_PAUSE = 700;

const isEntry = (row: Row) => row.kind === "file" || row.kind === "folder";

export function FileTree({ cwd, inView }: { cwd: string; inView: boolean }) {
  const t = useStrings(strings);
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const typed = useRef({ letters: "", at: 0 });
  const { rows, error, loading, isOpen, toggle, collapse } = useTree(cwd, inView);
  // By name and not by place, so that it stays on its file when others appear.
  const [cursor, setCursor] = useState<Row>();
  const at = useMemo(
    () =>
      Math.max(0, cursor ? rows.findIndex(({ name, parent }) => name === cursor.name && parent === cursor.parent) : 0),
    [rows, cursor],
  );
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  useTabFocus("tree", () => scroller.current?.focus());
  const refresh = () => queryClient.invalidateQueries({ queryKey: ["files", cwd] });

  function moveTo(index: number) {
    const to = clamp(index, 0, rows.length - 1);
    setCursor(rows[to]);
    list.scrollToIndex(to);
  }

  function activate(row: Row) {
    setCursor(row);
    if (row.kind === "folder") toggle(pathOf(row));
    else if (row.kind === "file") openFile(cwd, pathOf(row));
  }

  function seek({ key, timeStamp }: KeyboardEvent) {
    const letters = (timeStamp - typed.current.at < TYPING_PAUSE ? typed.current.letters : "") + key.toLowerCase();
    typed.current = { letters, at: timeStamp };
    const matches = ({ name }: Row) => name.toLowerCase().startsWith(letters);
    const from = letters.length > 1 ? at : at + 1;
    const ahead = rows.findIndex((row, index) => index >= from && matches(row));
    const found = ahead < 0 ? rows.findIndex(matches) : ahead;
    if (found >= 0) moveTo(found);
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[at];
    // AltGr, which types @ on many keyboards, counts as Ctrl and Alt together.
    if (!row || event.metaKey || event.ctrlKey !== event.altKey) return;
    const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 1;
    const open = isOpen(pathOf(row));
    const toParent = () =>
      row.parent && moveTo(rows.findLastIndex(({ depth }, index) => index < at && depth < row.depth));
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      PageDown: () => moveTo(at + page),
      PageUp: () => moveTo(at - page),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => row.kind === "folder" && (open ? moveTo(at + 1) : activate(row)),
      ArrowLeft: () => (open ? activate(row) : toParent()),
      Enter: () => activate(row),
      " ": () => activate(row),
      "@": () => isEntry(row) && mentionFile(pathOf(row)),
    };
    const run = keys[event.key] ?? (event.key.length === 1 ? () => seek(event) : undefined);
    if (!run) return;
    event.preventDefault();
    run();
  }

  const shown = list.getVirtualItems();
  return (
    <>
      <div className="flex h-9 shrink-0 items-center gap-0.5 border-b pr-2.5 pb-1 pl-4">
        <span title={cwd} className="flex-1 truncate text-caption text-soft">
          {baseName(cwd)}
        </span>
        <IconButton small icon={Search} label={t.goToFile} onClick={goToFile} />
        <IconButton small icon={ChevronsDownUp} label={t.collapse} onClick={collapse} />
        <IconButton small icon={RefreshCw} label={t.refresh} onClick={refresh} />
      </div>
      {error && <ErrorNote error={error} onRetry={refresh} className="p-4" />}
      {loading && <Loading className="p-4" />}
      <div
        ref={scroller}
        role="tree"
        tabIndex={0}
        hidden={Boolean(error)}
        aria-label={t.tree}
        aria-busy={loading}
        aria-activedescendant={shown.some(({ index }) => index === at) ? `${id}-${at}` : undefined}
        className="group/tree my-1 min-h-0 flex-1 overflow-y-auto px-2 text-caption outline-none"
        onKeyDown={onKeyDown}
      >
        <div style={{ height: list.getTotalSize(), paddingTop: shown[0]?.start }}>
          {shown.map(({ index }) => {
            const row = rows[index];
            return (
              row && (
                <TreeRow
                  key={pathOf(row)}
                  id={`${id}-${index}`}
                  row={row}
                  open={isOpen(pathOf(row))}
                  current={index === at}
                  onActivate={() => activate(row)}
                />
              )
            );
          })}
        </div>
      </div>
    </>
  );
}

interface TreeRowProps {
  id: string;
  row: Row;
  open: boolean;
  current: boolean;
  onActivate(): void;
}

function TreeRow({ id, row, open, current, onActivate }: TreeRowProps) {
  const t = useStrings(strings);
  const { kind, name, depth } = row;
  const Icon = kind === "folder" ? (open ? ChevronDown : ChevronRight) : iconFor(name);
  return (
    // biome-ignore lint/a11y: the tree keeps the focus and takes the keys
    <div
      id={id}
      role="treeitem"
      aria-level={depth + 1}
      aria-selected={current}
      aria-expanded={kind === "folder" ? open : undefined}
      style={{ height: ROW_HEIGHT, paddingLeft: 8 + 14 * depth }}
      className={clsx(
        "group flex items-center gap-1.5 rounded-md pr-1 -outline-offset-2 outline-focus hover:bg-hover",
        current && "group-focus-visible/tree:outline-2 group-focus/tree:bg-selected",
      )}
      onClick={({ target }) =>
        target instanceof Element && target.closest("[data-mention]") ? mentionFile(pathOf(row)) : onActivate()
      }
    >
      {kind === "file" || kind === "folder" ? (
        <>
          <Icon className="size-3.5 text-faint" />
          <span className="flex-1 truncate">{revealHidden(name)}</span>
          <span
            data-mention
            aria-hidden
            title={`${t.addFile} (@)`}
            className="hidden rounded-sm p-0.75 text-soft hover:bg-selected group-hover:block"
          >
            <AtSign className="size-3.5" />
          </span>
        </>
      ) : (
        <span className="truncate text-faint">{t[kind]}</span>
      )}
    </div>
  );
}
