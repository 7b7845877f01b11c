// The bars above a file and above a hunk. Their buttons are for the pointer: each has a key, which its title names.

import clsx from "clsx";
import { Check, ChevronRight, FileText, type LucideIcon, MessageSquarePlus, Undo2, UnfoldVertical } from "lucide-react";
import { type MouseEvent, memo, type ReactNode, type RefObject, useState } from "react";
import { Badge } from "@/components/Status";
import { LineCounts } from "@/features/timeline/Call";
import { useStrings } from "@/i18n";
import type { ReviewFile } from "@/kernel";
import { baseName } from "@/lib/paths";
import { revealHidden } from "@/lib/text";
import type { Block, Gap, Stop } from "./layout";
import { linesOfStop } from "./selection";
import { strings } from "./strings";
import type { Reviewing } from "./useReviewing";

interface ToolProps {
  icon: LucideIcon;
  label: string;
  keys: string;
  pressed?: boolean;
  onClick(event: MouseEvent): void;
  children?: ReactNode;
}

/** An icon is slow to draw, and a bar is drawn again whenever it becomes or stops being the current one. */
const BarIcon = memo(function BarIcon({ icon: Icon, className }: { icon: LucideIcon; className: string }) {
  return <Icon className={className} />;
});

function Tool({ icon, label, keys, pressed, onClick, children }: ToolProps) {
  return (
    <button
      type="button"
      tabIndex={-1}
      aria-label={children ? undefined : label}
      aria-pressed={pressed}
      title={`${label} (${keys})`}
      className="flex h-6 min-w-6 shrink-0 items-center justify-center gap-1 rounded-md px-1.25 text-small text-soft hover:bg-selected hover:text-ink aria-pressed:text-success"
      onClick={onClick}
    >
      <BarIcon icon={icon} className="size-3.5" />
      {children}
    </button>
  );
}

/** The name stays in view when the folders do not fit. */
export function FileName({ path }: { path: string }) {
  const name = baseName(path);
  return (
    <span title={revealHidden(path)} className="flex min-w-0">
      <span className="shrink-9999 truncate text-faint">{revealHidden(path.slice(0, -name.length))}</span>
      <span className="truncate">{revealHidden(name)}</span>
    </span>
  );
}

export const statusOf = (file: ReviewFile) =>
  !file.old ? "added" : !file.new ? "deleted" : file.renamed_from ? "renamed" : "modified";

interface BarProps<Kind> {
  block: Extract<Block, { kind: Kind }>;
  current: boolean;
  /** Read only on a click, so that a bar is not drawn again in each frame of a scroll. */
  review: RefObject<Reviewing>;
}

export const FileHeader = memo(function FileHeader({
  block,
  stop,
  current,
  review,
}: BarProps<"file"> & { stop: Stop }) {
  const t = useStrings(strings);
  const { file, folded, kept, height } = block;
  // Most tools are there only under the pointer, since hundreds of bars may scroll by in a second.
  const [pointed, setPointed] = useState(false);
  const [status, old, mode] = [statusOf(file), file.old?.mode, file.new?.mode];
  return (
    <div
      data-testid="review-file"
      style={{ height }}
      className={clsx(
        "flex items-center gap-1.5 border-y border-l-2 bg-inset pr-2",
        current ? "border-l-focus" : "border-l-transparent",
      )}
      onPointerEnter={() => setPointed(true)}
      onPointerLeave={({ pointerType }) => setPointed(pointerType === "touch")}
    >
      <button
        type="button"
        tabIndex={-1}
        aria-expanded={!folded}
        className="flex h-full min-w-0 items-center gap-1.5 pl-2 text-caption"
        onClick={() => {
          review.current.setFold(file.path, !folded);
          review.current.point(stop);
        }}
      >
        <BarIcon icon={ChevronRight} className={clsx("size-3.5 text-faint", !folded && "rotate-90")} />
        {file.renamed_from && (
          <span className="shrink-99999 truncate text-faint">{revealHidden(file.renamed_from)}</span>
        )}
        {file.renamed_from && <span className="text-faint">→</span>}
        <FileName path={file.path} />
      </button>
      {(status === "added" || status === "deleted") && <Badge>{t.statuses[status]}</Badge>}
      {mode && (mode === "link" || mode !== (old ?? "plain")) && <Badge>{t.modes[mode]}</Badge>}
      {file.private && <Badge tone="warning">{t.private}</Badge>}
      {file.reverted && <Badge>{t.reverted}</Badge>}
      <LineCounts changes={[file]} />
      <div className="ml-auto flex">
        {pointed && (
          <>
            {file.new && <Tool icon={FileText} label={t.openFile} keys="O" onClick={() => review.current.open(stop)} />}
            <Tool
              icon={MessageSquarePlus}
              label={t.commentOnFile}
              keys="C"
              onClick={() => review.current.comment(stop, null)}
            />
            {!file.reverted && (
              <Tool
                icon={Undo2}
                label={t.revertFile}
                keys="Shift+R"
                onClick={() => review.current.revert(stop, true)}
              />
            )}
          </>
        )}
        <Tool
          icon={Check}
          label={t.keepFile}
          keys="Shift+Y"
          pressed={kept}
          onClick={() => review.current.keep(stop, true)}
        />
      </div>
    </div>
  );
});

export function GapButton({ gap, review }: { gap: Gap; review: RefObject<Reviewing> }) {
  const t = useStrings(strings);
  return (
    <Tool
      icon={UnfoldVertical}
      label={t.widen}
      keys="E"
      onClick={({ shiftKey }) => review.current.widen(gap, shiftKey)}
    >
      {t.unchanged(gap.lines)}
    </Tool>
  );
}

export const BAR = "flex items-center gap-0.5 border-l-2 bg-surface pr-2 pl-1";

export const HunkHeader = memo(function HunkHeader({ block, current, review }: BarProps<"hunk">) {
  const t = useStrings(strings);
  const { stop, gap, height } = block;
  const lines = linesOfStop(stop);
  return (
    <div
      data-testid="review-hunk"
      data-state={stop.state}
      aria-current={current || undefined}
      style={{ height }}
      className={clsx(BAR, current ? "border-focus" : "border-transparent")}
    >
      {gap && <GapButton gap={gap} review={review} />}
      {stop.folded && lines && (
        <Tool icon={ChevronRight} label={t.unfold} keys="Enter" onClick={() => review.current.toggleFold(stop)}>
          {t.lines(lines.first + 1, lines.last + 1)}
        </Tool>
      )}
      <span className="ml-auto" />
      {stop.state === "reverted" ? (
        <Badge>{t.reverted}</Badge>
      ) : (
        <>
          <Tool icon={Undo2} label={t.revert} keys="R" onClick={() => review.current.revert(stop, false)}>
            {t.revert}
          </Tool>
          <Tool
            icon={Check}
            label={t.keep}
            keys="Y"
            pressed={stop.state === "kept"}
            onClick={() => review.current.keep(stop, false)}
          >
            {stop.state === "kept" ? t.kept : t.keep}
          </Tool>
        </>
      )}
    </div>
  );
});
