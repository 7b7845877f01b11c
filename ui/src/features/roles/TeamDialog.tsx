import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useRef, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { TextBox } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { EMPTY } from "@/features/composer/drafts";
import type { Lead } from "@/features/delegation/lead";
import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import {
  commands,
  type HarnessInfo,
  type Member,
  type Role,
  type RoleDefault,
  type Session,
  toReinsError,
} from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { strings } from "./strings";
import { childConfig, installedHarnesses, Taker, takerOf } from "./Taker";
import { descriptionOf, titleOf } from "./words";

const MOST_MEMBERS = 6;

/** A member that is still to be added. */
interface Seat {
  key: number;
  role: Role;
  name: string;
  taker: RoleDefault;
}

interface TeamDialogProps {
  lead: Lead;
  roles: Role[];
  installed: HarnessInfo[];
  /** Those who have left too, whose names stay taken. */
  members: Member[];
  close(changed: boolean): void;
}

/** Gives whether any member was added. */
export async function buildTeam(lead: Lead): Promise<boolean> {
  const [roles, installed, team] = await Promise.all([
    commands.roleList(),
    installedHarnesses(),
    lead.session && commands.teamGet(lead.session.id, null),
  ]);
  const props = { lead, installed, roles: roles.filter(({ problem }) => !problem), members: team?.members ?? [] };
  return showDialog<boolean>((close) => <TeamDialog {...props} close={close} />);
}

let lastKey = 0;

function TeamDialog({ lead, roles, installed, members, close }: TeamDialogProps) {
  const t = useStrings(strings);
  const present = members.filter(({ delegate, state }) => !delegate && state !== "removed").map(({ spec }) => spec);
  /** Those that were added before a later one was refused. */
  const added = useRef<Seat[]>([]);
  const namesBeside = (others: Seat[]) =>
    [...members.map(({ spec }) => spec), ...added.current, ...others].map(({ name }) => name.trim().toLowerCase());

  function seatFor(role: Role, others: Seat[]): Seat {
    const stem = role.name.replaceAll(" ", "-");
    let name = stem;
    for (let number = 2; namesBeside(others).includes(name); number++) name = `${stem}-${number}`;
    const able = installed.filter(({ capabilities }) => !role.read_only || capabilities.access.includes("read-only"));
    const harness = (able.find(({ id }) => id === lead.config.harness) ?? able[0])?.id ?? lead.config.harness;
    const taker = takerOf(role.name, installed) ?? { harness, model: null };
    return { key: ++lastKey, role, name, taker };
  }

  const usual = roles.find(({ name }) => name === "implementer") ?? roles[0];
  const [seats, setSeats] = useState(() => {
    const first = present.length === 0 ? roles.filter(({ built_in }) => built_in) : usual ? [usual] : [];
    return first.slice(0, MOST_MEMBERS - present.length).map((role) => seatFor(role, []));
  });
  const [goal, setGoal] = useState("");
  const without = (seat: Seat) => seats.filter((other) => other !== seat);
  const change = (seat: Seat, part: Partial<Seat>) =>
    setSeats(seats.map((other) => (other === seat ? { ...seat, ...part, key: seat.key } : other)));

  async function carryOut(session: Session) {
    for (const seat of seats.filter((seat) => !added.current.includes(seat))) {
      const { role, name, taker } = seat;
      const config = childConfig(taker, installed, role.read_only ? "read-only" : lead.config.access);
      const member = { name: name.trim(), role: role.name, instructions: role.instructions, config };
      await commands.teamAct(session.id, { type: "add_member", member });
      added.current.push(seat);
    }
    if (!goal.trim()) return;
    const everyone = [...present, ...added.current.map(({ name, role }) => ({ name, role: role.name }))];
    const roster = everyone.map(({ name, role }) => (name === role ? name : `${name} (${role})`)).join(", ");
    const prompt = { ...EMPTY, text: `${goal.trim()}\n\n${t.briefing(roster)}` };
    try {
      await commands.sessionSend(session.id, prompt);
    } catch (error) {
      if (toReinsError(error).code !== "busy") throw error;
      await commands.queueChange(session.id, { type: "add", prompt });
    }
  }

  const building = useMutation({
    mutationFn: () => lead.withSession(carryOut),
    onSuccess: (built) => built && close(true),
    onError: () => setSeats((seats) => seats.filter((seat) => !added.current.includes(seat))),
  });
  const waiting = seats.filter((seat) => !added.current.includes(seat));
  const clash =
    !building.isPending && waiting.some((seat) => namesBeside(without(seat)).includes(seat.name.trim().toLowerCase()));
  const full = present.length + added.current.length + waiting.length >= MOST_MEMBERS;
  const ready = seats.length + added.current.length > 0 && seats.every(({ name }) => name.trim()) && !clash;
  const leave = () => close(added.current.length > 0);
  const choices = roles.map((role) => ({
    value: role,
    label: titleOf(role.name, t),
    description: descriptionOf(role.name, role, t),
  }));
  const footer = (
    <>
      <Button onClick={leave}>{t.cancel}</Button>
      <Button variant="primary" disabled={!ready || building.isPending} onClick={() => building.mutate()}>
        {present.length === 0 ? t.build : t.add}
      </Button>
    </>
  );

  return (
    <Dialog
      working
      title={present.length === 0 ? t.buildTitle : t.addTitle}
      description={t.teamHelp}
      footer={footer}
      onClose={leave}
    >
      <ul aria-label={t.members} className="flex flex-col gap-2 empty:hidden">
        {seats.map((seat, index) => {
          const who = t.member(index + 1);
          return (
            <li key={seat.key} className="flex flex-wrap items-center gap-2">
              <div className="*:w-40!">
                <Select
                  label={t.roleOf(who)}
                  choices={choices}
                  value={seat.role}
                  onChange={(role) => role === seat.role || change(seat, seatFor(role, without(seat)))}
                />
              </div>
              <Field
                aria-label={t.nameOf(who)}
                className="w-24 flex-1 text-caption"
                value={seat.name}
                onChange={(name) => change(seat, { name })}
              />
              <Taker name={who} value={seat.taker} onChange={(taker) => change(seat, { taker })} />
              <IconButton icon={X} label={t.leaveOut(who)} onClick={() => setSeats(without(seat))} />
            </li>
          );
        })}
      </ul>
      <div className="flex items-center gap-3 text-caption">
        <Button disabled={full || !usual} onClick={() => usual && setSeats([...seats, seatFor(usual, seats)])}>
          <Plus className="size-3.5" />
          {t.another}
        </Button>
        <p role="status" className={clash ? "text-danger" : "text-soft"}>
          {clash ? t.sameName : full && t.full(MOST_MEMBERS)}
        </p>
      </div>
      <TextBox label={t.goal} placeholder={t.goalHint} rows={4} value={goal} onChange={setGoal} />
      {building.error && <ErrorNote error={building.error} />}
    </Dialog>
  );
}
