import clsx from "clsx";
import {
  CircleSlash,
  FolderX,
  FoldVertical,
  HardDrive,
  type LucideIcon,
  OctagonX,
  RefreshCw,
  ShieldX,
  Shuffle,
  TriangleAlert,
  UsersRound,
  Webhook,
} from "lucide-react";
import { useItemText } from "@/features/session/live";
import { useStrings } from "@/i18n";
import type { Item, Notice } from "@/kernel";
import { plainOutput } from "@/lib/text";
import { Inset, Output } from "./Inset";
import { type Fold, Line } from "./Line";
import { useNoticeWords } from "./noticeWords";
import { strings } from "./strings";

const ICONS: Record<Notice, LucideIcon> = {
  compaction: FoldVertical,
  retry: RefreshCw,
  thread_replaced: Shuffle,
  thread_rewound: Shuffle,
  thread_forked: Shuffle,
  account_switched: UsersRound,
  empty_turn: CircleSlash,
  forced_stop: OctagonX,
  disk_full: HardDrive,
  not_saved: HardDrive,
  folder_gone: FolderX,
  hook_refused: ShieldX,
  hook_failed: TriangleAlert,
  hook_context: Webhook,
  warning: TriangleAlert,
};

/** The work cannot go on until the user acts. */
const BLOCKING: Notice[] = ["disk_full", "not_saved", "folder_gone"];

export function NoticeItem({ item, notice, fold }: { item: Item; notice: Notice; fold: Fold }) {
  const t = useStrings(strings);
  const detail = useNoticeWords()(notice, useItemText(item.id));
  if (notice === "account_switched")
    return <Line icon={ICONS[notice]}>{detail ? t.switchedTo(detail) : t.notices[notice]}</Line>;
  const running = item.status === "running";
  const unfinished = notice === "compaction" && item.status !== "completed";
  // These say nothing without the harness's or the hook's own words.
  const quoted = notice === "warning" || notice === "retry" || notice.startsWith("hook_");
  return (
    <>
      <Line icon={ICONS[notice]} fold={detail ? fold : undefined}>
        <span
          className={clsx(
            "py-1",
            running && "shimmer",
            quoted && "shrink-0",
            BLOCKING.includes(notice) && "text-warning",
          )}
        >
          {unfinished ? (running ? t.compacting : t.compactionUnfinished) : t.notices[notice]}
        </span>
        {quoted && !fold.open && <span className="truncate">{plainOutput(detail.slice(0, 300))}</span>}
      </Line>
      {fold.open && (
        <Inset className="mb-2">
          <Output text={detail} />
        </Inset>
      )}
    </>
  );
}
