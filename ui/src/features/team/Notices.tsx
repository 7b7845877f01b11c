// What holds the team up, each with the way out.

import clsx from "clsx";
import { CircleAlert, CirclePause, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/Button";
import { openSettings } from "@/features/settings/page";
import { useSettings } from "@/features/settings/settings";
import { useLocale, useStrings } from "@/i18n";
import type { Trouble } from "@/kernel";
import { useBench } from "./bench";
import { askForBudget, askToReplace } from "./dialogs";
import { isOutOfBudget, LEAD, membersOf } from "./parts";
import { usePartyName } from "./signs";
import { strings } from "./strings";
import { steer } from "./useTeam";

export function Notices() {
  const t = useStrings(strings);
  const { lead, team } = useBench();
  const teamsOn = useSettings(({ collaboration }) => collaboration.enabled && collaboration.teams);

  function wayOut() {
    if (!teamsOn) return <Button onClick={() => openSettings("collaboration")}>{t.openSettings}</Button>;
    if (isOutOfBudget(team)) return <Button onClick={() => askForBudget(lead.id, team)}>{t.raiseBudget}</Button>;
    return <Button onClick={() => steer(lead.id, { type: "resume" })}>{t.resume}</Button>;
  }

  return (
    <div role="status" className="max-h-[40%] shrink-0 overflow-y-auto">
      {team.pause && (
        <Notice icon={CirclePause} text={t.pauses[team.pause]}>
          {wayOut()}
        </Notice>
      )}
      {team.troubles.map((trouble, index) => (
        <TroubleNotice key={index} trouble={trouble} />
      ))}
      {membersOf(team)
        .filter(({ state }) => state === "failed")
        .map((member) => (
          <Notice key={member.id} grave icon={CircleAlert} text={t.memberFailed(member.spec.name)}>
            <Button onClick={() => steer(lead.id, { type: "retry_member", member: member.id })}>{t.retry}</Button>
            <Button onClick={() => askToReplace(lead, member)}>{t.replace}</Button>
          </Notice>
        ))}
    </div>
  );
}

function TroubleNotice({ trouble }: { trouble: Trouble }) {
  const t = useStrings(strings);
  const list = new Intl.ListFormat(useLocale());
  const { lead, team, select, writeTo } = useBench();
  const nameOf = usePartyName(team);
  if (trouble.type === "back_and_forth") {
    return (
      <Notice icon={TriangleAlert} text={t.backAndForth(list.format(trouble.between.map(nameOf)))}>
        <Button onClick={() => writeTo(trouble.between[0] ?? LEAD)}>{t.stepIn}</Button>
        <Button onClick={() => steer(lead.id, { type: "resume" })}>{t.letGoOn}</Button>
      </Notice>
    );
  }
  // A failed task is what the others wait for, if there is one.
  const cause = team.tasks.find(({ progress }) => progress.state === "failed")?.id ?? trouble.tasks[0] ?? null;
  return (
    <Notice icon={TriangleAlert} text={t.everyoneWaits(list.format(trouble.tasks.map((id) => `#${id}`)))}>
      <Button onClick={() => select(cause)}>{t.showTask}</Button>
    </Notice>
  );
}

interface NoticeProps {
  icon: LucideIcon;
  text: string;
  grave?: boolean;
  children: ReactNode;
}

function Notice({ icon: Icon, text, grave, children }: NoticeProps) {
  const { readOnly } = useBench();
  return (
    <div
      className={clsx(
        "flex min-h-10 flex-wrap items-center gap-2 border-b py-1.5 pr-2 pl-3.5",
        grave ? "bg-danger/6" : "bg-warning/6",
      )}
    >
      <p className="flex min-w-0 flex-1 basis-48 gap-2 text-caption wrap-anywhere">
        <Icon className={clsx("h-lh", grave ? "text-danger" : "text-warning")} />
        {text}
      </p>
      {!readOnly && <div className="ml-auto flex gap-1.5">{children}</div>}
    </div>
  );
}
