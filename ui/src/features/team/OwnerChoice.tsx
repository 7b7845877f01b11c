import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import type { Team } from "@/kernel";
import { membersOf, partyOf } from "./parts";
import { PartyMark } from "./signs";
import { strings } from "./strings";

interface OwnerChoiceProps {
  team: Team;
  value: number | null;
  onChange(value: number | null): void;
}

export function OwnerChoice({ team, ...props }: OwnerChoiceProps) {
  const t = useStrings(strings);
  const members = membersOf(team).map(({ id, spec }) => ({
    value: id,
    label: spec.name,
    icon: <PartyMark team={team} party={partyOf(id)} />,
  }));
  return <Select label={t.owner} choices={[...members, { value: null, label: t.anyMember }]} {...props} />;
}
