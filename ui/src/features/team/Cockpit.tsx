import clsx from "clsx";
import { ChevronRight, SquareArrowOutUpRight } from "lucide-react";
import { IconButton } from "@/components/Button";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ErrorNote, Loading } from "@/components/Status";
import { isReplayed } from "@/features/export/replayed";
import { useStrings } from "@/i18n";
import type { Session } from "@/kernel";
import { labels } from "./actions";
import { openWorkbenchPane, unfold, useUnfolded } from "./open";
import { Glance, PauseButton } from "./Strip";
import { strings } from "./strings";
import { usePlayback } from "./usePlayback";
import { useTeam } from "./useTeam";
import { Workbench } from "./Workbench";

/** The strip above a lead's conversation. Opened, it takes its room from the timeline, and gives way to the composer. */
export default function Cockpit({ lead }: { lead: Session }) {
  const t = useStrings(strings);
  const words = useStrings(labels);
  const { team: now, error } = useTeam(lead.id);
  const open = useUnfolded((unfolded) => unfolded[lead.id] ?? false);
  const playback = usePlayback(lead.id, now, open);
  const { team, past } = playback;
  // A lost connection has its own banner.
  const fault = error?.code === "disconnected" ? null : error;
  return (
    <div
      data-testid="cockpit"
      className={clsx(
        "mx-2 mb-1 flex min-h-10 flex-col rounded-lg border bg-inset",
        open ? "max-h-170 basis-[66%]" : "h-10 shrink-0",
      )}
    >
      <div className="flex h-9.5 shrink-0 items-center px-1">
        <button
          type="button"
          aria-expanded={open}
          className="flex h-7.5 min-w-0 flex-1 items-center gap-2 overflow-hidden rounded-md pr-2 pl-1 hover:bg-hover"
          onClick={() => unfold(lead.id, !open)}
        >
          <ChevronRight className={clsx("size-3.5 text-faint transition-transform", open && "rotate-90")} />
          <span className="@max-md:sr-only mr-1 -ml-1 shrink-0 font-medium text-caption">{t.team} </span>
          {team && <Glance past={past} lead={lead} team={team} />}
          {fault && <span className="truncate text-danger text-small">{t.unreadable}</span>}
        </button>
        {team && !isReplayed(lead.id) && (
          <>
            <PauseButton past={past} lead={lead} team={team} />
            <IconButton
              icon={SquareArrowOutUpRight}
              label={words.pane}
              className="*:size-3.5"
              onClick={() => openWorkbenchPane(lead)}
            />
          </>
        )}
      </div>
      {open && (
        <ErrorBoundary>
          {fault && <ErrorNote error={fault} className="border-t p-3" />}
          {team ? <Workbench lead={lead} team={team} playback={playback} /> : !fault && <Loading className="m-auto" />}
        </ErrorBoundary>
      )}
    </div>
  );
}
