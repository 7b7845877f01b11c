import { MessagesSquare, Users } from "lucide-react";
import { IconButton } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import type { PaneId } from "@/features/panes/layout";
import { PaneHeader } from "@/features/panes/PaneHeader";
import { useShown } from "@/features/panes/shown";
import { useTitle } from "@/features/session/SessionState";
import { useStrings } from "@/i18n";
import type { Session, SessionId } from "@/kernel";
import { openChild } from "./open";
import { Glance, PauseButton } from "./Strip";
import { strings } from "./strings";
import { usePlayback } from "./usePlayback";
import { useTeam } from "./useTeam";
import { Workbench } from "./Workbench";

/** The workbench in a pane of its own. */
export default function TeamPane({ pane, id }: { pane: PaneId; id: SessionId }) {
  const t = useStrings(strings);
  const lead = useShown((shown) => shown[id]);
  const { team: now, error } = useTeam(id);
  const playback = usePlayback(id, now);
  const { team, past } = playback;
  // A lost connection has its own banner.
  const fault = error?.code === "disconnected" ? null : error;

  function body() {
    if (!lead || !team) return !fault && <Loading className="m-auto" />;
    if (team.step === 0) return <p className="m-auto p-4 text-faint">{t.noTeam}</p>;
    return (
      <div className="mx-2 mb-2 flex min-h-0 flex-1 flex-col rounded-lg border bg-inset">
        <div className="flex h-9.5 shrink-0 items-center px-1">
          <div className="flex h-full min-w-0 flex-1 items-center gap-2 overflow-hidden px-2.5">
            <Glance past={past} lead={lead} team={team} />
          </div>
          <PauseButton past={past} lead={lead} team={team} />
          <IconButton
            icon={MessagesSquare}
            label={t.conversation}
            className="*:size-3.5"
            onClick={() => openChild(id)}
          />
        </div>
        <Workbench lead={lead} team={team} playback={playback} />
      </div>
    );
  }

  return (
    <>
      <PaneHeader pane={pane}>
        <Users className="text-soft" />
        <h2 className="shrink-0 font-medium">{t.team}</h2>
        {lead && <Title lead={lead} />}
      </PaneHeader>
      {fault && <ErrorNote error={fault} className="px-4 pb-2" />}
      {body()}
    </>
  );
}

const Title = ({ lead }: { lead: Session }) => <span className="truncate text-faint">{useTitle(lead)}</span>;
