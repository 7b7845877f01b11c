import clsx from "clsx";
import { Spinner } from "@/components/Status";
import { strings } from "@/features/delegation/strings";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import { useShown } from "@/features/panes/shown";
import { contentOf, usePanes } from "@/features/panes/store";
import { openReference } from "@/features/references/open";
import { openChild } from "@/features/team/open";
import { MemberBadge } from "@/features/team/signs";
import { useTeam } from "@/features/team/useTeam";
import { useStrings } from "@/i18n";
import type { Member, Session } from "@/kernel";

const MOST_DELEGATES = 4;

/** A lead's members and its latest delegates, for as long as they work, or it or one of them is in a pane. */
export function Children({ lead }: { lead: Session }) {
  const t = useStrings(strings);
  const inView = useShown((shown) =>
    Object.values(shown).some((one) => one?.id === lead.id || one?.parent === lead.id),
  );
  const { team } = useTeam(inView || lead.team?.active ? lead.id : null);
  const present = team?.members.filter(({ state }) => state !== "removed") ?? [];
  const latest = present.filter(({ delegate }) => delegate).slice(-MOST_DELEGATES);
  const members = present.filter((one) => !one.delegate || latest.includes(one) || one.state === "working");
  if (members.length === 0) return null;
  return (
    <li>
      <ul aria-label={t.children} className="ml-6 flex flex-col gap-px border-l pl-1">
        {members.map((member) => {
          const first = team?.tasks.find(({ progress }) => progress.owner === member.id);
          const name = (member.delegate && first?.spec.title) || member.spec.name;
          return <ChildRow key={member.id} member={member} name={name} />;
        })}
      </ul>
    </li>
  );
}

function ChildRow({ member: { session, spec, state }, name }: { member: Member; name: string }) {
  const t = useStrings(strings);
  const current = usePanes((panes) => contentOf(panes, panes.focused).session === session);
  return (
    <li>
      <button
        type="button"
        data-testid="child-row"
        data-row={session}
        aria-current={current}
        disabled={state === "starting"}
        className={clsx(
          "flex h-7 w-full items-center gap-2 rounded-lg px-2 text-left text-caption",
          current ? "bg-selected" : "text-soft hover:bg-hover",
        )}
        onClick={({ metaKey, ctrlKey }) => (metaKey || ctrlKey ? openChild : openReference)(session)}
      >
        <Monogram name={useHarnessName(spec.config.harness)} />
        <span className="flex-1 truncate">{name}</span>
        {(state === "working" || state === "starting") && <Spinner label={t.working} />}
        {(state === "asking" || state === "failed") && <MemberBadge state={state} />}
      </button>
    </li>
  );
}
