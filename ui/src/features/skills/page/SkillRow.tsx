import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { TextArea } from "@/components/Form";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Switch } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type Skill } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { enable, purge, putAway } from "./changes";
import { strings } from "./strings";

const LONGEST_BODY = 40_000;

interface SkillProps {
  skill: Skill;
  project: string | null;
  /** Words a list of harnesses. */
  named(ids: string[]): string;
}

export const isPutAway = ({ state }: Skill) => state === "removed" || state === "replaced";

export function SkillRow(props: SkillProps) {
  const t = useStrings(strings);
  const { skill, project, named } = props;
  const { name, state } = skill;
  const [open, setOpen] = useState(false);
  const { mutate, isPending } = useMutation({
    mutationFn: (act: () => Promise<unknown>) => act(),
    onError: toastError,
  });
  // A control that is disabled while it works would lose the focus.
  const run = (act: () => Promise<unknown>) => isPending || mutate(act);

  return (
    <li aria-label={name} className="py-3 pr-4 pl-2">
      <div className="flex items-center gap-3">
        <button
          type="button"
          aria-expanded={open}
          className="flex min-w-0 flex-1 gap-1.5 rounded-md text-left"
          onClick={() => setOpen(!open)}
        >
          <ChevronRight className={clsx("h-lh w-3.5 shrink-0 text-faint", open && "rotate-90")} />
          <span className="min-w-0 flex-1">
            <span className="flex flex-wrap items-center gap-x-2">
              <span className={clsx("truncate", state !== "enabled" && "text-soft")}>{name}</span>
              {state !== "enabled" && <Badge>{t.states[state]}</Badge>}
              {isPutAway(skill) && skill.scope === "project" && <Badge>{t.inProject}</Badge>}
              {skill.pack && <Badge>{t.pack(skill.pack)}</Badge>}
              {skill.clashes.length > 0 && <Badge tone="warning">{t.clash}</Badge>}
              {skill.problem && <Badge tone="warning">{t.mayNotLoad}</Badge>}
            </span>
            <span className={clsx("block text-caption text-soft", open ? "wrap-anywhere" : "truncate")}>
              {skill.description}
            </span>
            <span className="block text-faint text-small">{named(skill.harnesses)}</span>
          </span>
        </button>
        {isPutAway(skill) ? (
          <>
            <Button onClick={() => run(() => enable(skill, project))}>{t.restore}</Button>
            <IconButton icon={Trash2} label={t.purge(name)} onClick={() => run(() => purge(skill, project))} />
          </>
        ) : (
          <>
            <Switch
              label={t.enabled(name)}
              on={state === "enabled"}
              onChange={(on) => run(() => (on ? enable(skill, project) : putAway("disable", skill, project)))}
            />
            <IconButton
              icon={Trash2}
              label={t.remove(name)}
              onClick={() => run(() => putAway("remove", skill, project))}
            />
          </>
        )}
      </div>
      {open && <Details {...props} />}
    </li>
  );
}

function Details({ skill, project, named }: SkillProps) {
  const t = useStrings(strings);
  const { data, error } = useQuery({
    queryKey: ["skill", project, skill.id],
    queryFn: () => commands.skillShow(project, skill.id),
    gcTime: 0,
  });
  return (
    <div className="mt-3 flex select-text flex-col gap-3 pl-5 text-caption wrap-anywhere">
      {skill.problem && <KernelText as="p" text={skill.problem} />}
      {skill.clashes.map(({ path, wins, loses, undecided }) => {
        const ends = [
          wins.length > 0 && t.wins(named(wins)),
          loses.length > 0 && t.loses(named(loses)),
          undecided.length > 0 && t.undecided(named(undecided)),
        ];
        return (
          <Fact key={path} label={t.clashWith}>
            <p className="font-mono text-small">{path}</p>
            <p>{ends.filter(Boolean).join(" ") || t.apart}</p>
          </Fact>
        );
      })}
      <Fact label={skill.state === "enabled" ? t.places : t.placesWere}>
        {skill.places.map(({ path, link, harnesses }) => (
          <p key={path} className="flex flex-wrap justify-between gap-x-4 text-small">
            <span className="font-mono">{link ? `${path} → ${link}` : path}</span>
            <span className="text-soft">{named(harnesses)}</span>
          </p>
        ))}
      </Fact>
      {error && <ErrorNote error={error} />}
      {!data && !error && <Loading />}
      {data && data.files.length > 0 && (
        <Fact label={t.contents}>
          <p className="font-mono text-small">{data.files.join(", ")}</p>
        </Fact>
      )}
      {data?.body && (
        <TextArea
          code
          readOnly
          aria-label={skill.name}
          rows={Math.min(12, data.body.split("\n").length + 1)}
          value={revealHidden(data.body.length > LONGEST_BODY ? `${data.body.slice(0, LONGEST_BODY)}…` : data.body)}
        />
      )}
    </div>
  );
}

const Fact = ({ label, children }: { label: string; children: ReactNode }) => (
  <div>
    <p className="text-soft">{label}</p>
    {children}
  </div>
);
