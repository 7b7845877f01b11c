import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Field } from "@/components/Field";
import { ErrorNote, Loading } from "@/components/Status";
import { useOwner } from "@/features/panel/owner";
import { useProjects } from "@/features/projects/queries";
import { Select } from "@/features/settings/sections/controls";
import { Card, Empty, Group } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type Skill, type SkillList } from "@/kernel";
import { baseName } from "@/lib/paths";
import { AddSkill } from "./AddSkill";
import { isPutAway, SkillRow } from "./SkillRow";
import { strings } from "./strings";

const ROWS_AT_ONCE = 100;

export function SkillsSection() {
  const t = useStrings(strings);
  const focused = useOwner()?.cwd;
  const projects = useProjects().data ?? [];
  const [picked, setPicked] = useState<string>();
  const [query, setQuery] = useState("");
  const project = (picked ?? focused) || null;
  const { data, error, refetch } = useQuery({
    queryKey: ["skills", project],
    queryFn: async () => ({ project, ...(await commands.skillList(project)) }),
    placeholderData: keepPreviousData,
    // Other programs write to these folders too.
    staleTime: 0,
  });
  const paths = [...new Set([...(focused ? [focused] : []), ...projects.map(({ path }) => path)])];

  return (
    <>
      <AddSkill project={project} harnesses={data?.harnesses ?? []} />
      <Group id="skill_list">
        <div className="flex flex-col gap-4">
          <div className="flex gap-2">
            <Field
              aria-label={t.search}
              placeholder={t.search}
              className="flex-1 text-caption"
              value={query}
              onChange={setQuery}
            />
            <Select
              label={t.project}
              value={project ?? ""}
              choices={[
                ...paths.map((path) => ({ value: path, label: baseName(path) })),
                { value: "", label: t.noProject },
              ]}
              onChange={setPicked}
            />
          </div>
          {error && <ErrorNote error={error} onRetry={refetch} />}
          {data ? <Shelves {...data} query={query} /> : !error && <Loading className="h-24 justify-center" />}
        </div>
      </Group>
    </>
  );
}

function Shelves({
  skills,
  harnesses,
  warnings,
  project,
  query,
}: SkillList & { project: string | null; query: string }) {
  const t = useStrings(strings);
  /** A shared folder has many readers that are not on this machine. */
  function named(ids: string[]) {
    const all = harnesses.filter(({ id }) => ids.includes(id));
    const present = all.filter(({ present }) => present);
    return (present.length > 0 ? present : all).map(({ name }) => name).join(", ");
  }
  const words = query.toLowerCase().split(/\s+/);
  const found = skills.filter((skill) => {
    const text = `${skill.name} ${skill.description} ${named(skill.harnesses)}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const inUse = found.filter((skill) => !isPutAway(skill));
  const shelves = [
    { label: t.inProject, skills: inUse.filter(({ scope }) => scope === "project") },
    { label: t.global, skills: inUse.filter(({ scope }) => scope === "global") },
    { label: t.putAway, skills: found.filter(isPutAway) },
  ];
  return (
    <>
      {warnings.map((warning) => (
        <KernelText key={warning} as="p" text={warning} className="text-caption text-warning wrap-anywhere" />
      ))}
      {shelves.map(
        (shelf) => shelf.skills.length > 0 && <Shelf key={shelf.label} {...shelf} {...{ project, named }} />,
      )}
      {found.length === 0 && (
        <Card>
          <Empty>{skills.length === 0 ? t.empty : t.nothing}</Empty>
        </Card>
      )}
    </>
  );
}

function Shelf(props: { label: string; skills: Skill[]; project: string | null; named(ids: string[]): string }) {
  const t = useStrings(strings);
  const { label, skills, ...rest } = props;
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  // An id changes with the state, and a row that is drawn anew would lose the focus.
  const keyOf = (skill: Skill, index: number) =>
    `${skill.name} ${index - skills.findIndex(({ name }) => name === skill.name)}`;
  return (
    <div className="flex flex-col gap-2">
      <div className="flex items-baseline gap-2">
        <h3 className="font-medium text-caption">{label}</h3>
        <span className="text-faint text-small tabular-nums">{skills.length}</span>
      </div>
      <ul aria-label={label} className="divide-y rounded-xl border bg-inset">
        {skills.slice(0, limit).map((skill, index) => (
          <SkillRow key={keyOf(skill, index)} skill={skill} {...rest} />
        ))}
      </ul>
      {skills.length > limit && (
        <Button className="self-center" onClick={() => setLimit(limit + ROWS_AT_ONCE)}>
          {t.showMore(Math.min(ROWS_AT_ONCE, skills.length - limit))}
        </Button>
      )}
    </div>
  );
}
