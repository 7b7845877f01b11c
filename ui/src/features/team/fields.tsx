import { ChevronDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/Button";
import { type Choice, Menu, MenuChoices } from "@/components/Menu";
import { useStrings } from "@/i18n";
import type { Team } from "@/kernel";
import { membersOf, partyOf } from "./parts";
import { PartyMark } from "./signs";
import { strings } from "./strings";

interface ChoiceButtonProps extends ComponentProps<"button"> {
  label: string;
  chosen: string;
  icon?: ReactNode;
}

const ChoiceButton = ({ label, chosen, icon, ...props }: ChoiceButtonProps) => (
  <Button variant="ghost" aria-label={`${label}: ${chosen}`} className="min-w-0 border text-ink!" {...props}>
    {icon}
    <span className="truncate">{chosen}</span>
    <ChevronDown className="size-3.5 text-faint" />
  </Button>
);

interface OneOfProps<T> {
  label: string;
  choices: Choice<T>[];
  value: T;
  onChange(value: T): void;
}

function OneOf<T>(props: OneOfProps<T>) {
  const chosen = props.choices.find(({ value }) => value === props.value);
  return (
    <Menu
      trigger={<ChoiceButton label={props.label} chosen={chosen?.label ?? String(props.value)} icon={chosen?.icon} />}
    >
      <MenuChoices {...props} />
    </Menu>
  );
}

export function OwnerChoice({
  team,
  ...props
}: { team: Team } & Pick<OneOfProps<number | null>, "value" | "onChange">) {
  const t = useStrings(strings);
  const members = membersOf(team).map(({ id, spec }) => ({
    value: id,
    label: spec.name,
    icon: <PartyMark team={team} party={partyOf(id)} />,
  }));
  return <OneOf label={t.owner} choices={[...members, { value: null, label: t.anyMember }]} {...props} />;
}
