import { useVirtualizer } from "@tanstack/react-virtual";
import { FileMinus, FilePen, FilePlus } from "lucide-react";
import { useMemo, useRef } from "react";
import { Badge } from "@/components/Status";
import { useStrings } from "@/i18n";
import { type Translate, useKernelWords } from "@/i18n/kernel";
import type { KeptReason, PlannedFile } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";

const ROW_HEIGHT = 32;
const REASON_HEIGHT = 18;

const ICONS = { create: FilePlus, change: FilePen, delete: FileMinus };
const TONES = { safe: "waiting", merged: "plain", kept: "warning" } as const;

/** The files that go back although they may be someone else's work. */
export interface Picking {
  picks: string[];
  onChange(picks: string[]): void;
}

export function PlannedFiles({ files, picking }: { files: PlannedFile[]; picking?: Picking }) {
  const t = useStrings(strings);
  const scroller = useRef<HTMLElement>(null);
  const picked = useMemo(() => new Set(picking?.picks), [picking?.picks]);
  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => ROW_HEIGHT + (files[index]?.reason ? REASON_HEIGHT : 0),
    overscan: 8,
  });

  return (
    <section
      ref={scroller}
      aria-label={t.files}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="max-h-72 overflow-y-auto -outline-offset-2"
    >
      <ul className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const file = files[index];
          if (!file) return null;
          const pick = (on: boolean) =>
            picking?.onChange(on ? [...picking.picks, file.path] : picking.picks.filter((path) => path !== file.path));
          return (
            <li
              key={index}
              ref={list.measureElement}
              data-index={index}
              data-verdict={file.verdict}
              aria-posinset={index + 1}
              aria-setsize={files.length}
              className="absolute inset-x-0 px-3 py-1"
              style={{ top: start }}
            >
              <FileRow file={file} picked={picked.has(file.path)} onPick={picking && pick} />
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function FileRow({ file, picked, onPick }: { file: PlannedFile; picked: boolean; onPick?(on: boolean): void }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const { action, verdict, reason } = file;
  const Icon = ICONS[action];
  const path = revealHidden(file.path);
  const folder = path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
  return (
    <>
      <div className="flex min-h-6 items-center gap-2">
        <Icon className="size-3.5 text-faint" />
        <span title={path} className="flex min-w-0 select-text font-mono text-small">
          <span className="truncate text-faint">{folder}</span>
          <span className="max-w-full shrink-0 truncate">{path.slice(folder.length)}</span>
        </span>
        <span className="ml-auto shrink-0 text-faint text-small">
          {verdict !== "kept" && action !== "change" && t.actions[action]}
        </span>
        <Badge tone={TONES[verdict]}>{t.verdicts[verdict]}</Badge>
      </div>
      {reason && (
        <div className="flex items-center justify-between gap-3 pl-5.5 text-small text-soft">
          <p className="wrap-anywhere">{explain(t, kernelWords, reason)}</p>
          {onPick && (file.pickable || picked) && (
            <label className="flex min-h-6 shrink-0 items-center gap-2">
              {t.pick}
              <input
                type="checkbox"
                aria-label={t.pickFile(path)}
                className="accent-soft"
                checked={picked}
                onChange={({ target }) => onPick(target.checked)}
              />
            </label>
          )}
        </div>
      )}
    </>
  );
}

function explain(t: typeof strings.en, kernelWords: Translate, reason: KeptReason): string {
  switch (reason.type) {
    case "other_session":
      return t.otherSession(revealHidden(reason.title));
    case "outside":
      return t.outsideFile(t.outsideReasons[reason.why]);
    case "unwritable":
      return t.unwritable(kernelWords(reason.message));
    default:
      return t.reasons[reason.type];
  }
}
