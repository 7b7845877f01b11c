import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { useProjects } from "@/features/projects/queries";
import { Select } from "@/features/settings/sections/controls";
import { Card, Empty, Part } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { HookDialog } from "./HookDialog";
import { HookRow } from "./HookRow";
import { useHooks } from "./queries";
import { strings } from "./strings";

export function HooksSection() {
  const t = useStrings(strings);
  const projects = useProjects().data ?? [];
  const [chosen, setChosen] = useState<string | null>(null);
  const [adding, setAdding] = useState(false);
  const project = chosen ?? projects[0]?.path;
  const choices = projects.map(({ path, name }) => ({ value: path, label: name }));
  return (
    <>
      <Hooks title={t.yours} help={t.yoursHelp} empty={t.noneYet} project={null}>
        <Button variant="primary" onClick={() => setAdding(true)}>
          <Plus />
          {t.add}
        </Button>
      </Hooks>
      {project !== undefined && (
        <Hooks title={t.projects} help={t.projectsHelp} empty={t.noneInProject} project={project}>
          <Select label={t.project} choices={choices} value={project} onChange={setChosen} />
        </Hooks>
      )}
      {adding && <HookDialog onClose={() => setAdding(false)} />}
    </>
  );
}

interface HooksProps {
  title: string;
  help: string;
  empty: string;
  /** With none, those of the settings. */
  project: string | null;
  children: ReactNode;
}

function Hooks({ title, help, empty, project, children }: HooksProps) {
  const { data, error, refetch } = useHooks(project);
  const hooks = error ? undefined : data?.filter((info) => info.in_project === (project !== null));
  return (
    <Part title={title} help={help} control={children}>
      <Card>
        {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
        {!data && !error && <Loading className="p-4" />}
        {hooks?.length === 0 && <Empty>{empty}</Empty>}
        {hooks && hooks.length > 0 && (
          <ul className="divide-y">
            {hooks.map((info) => (
              <HookRow key={`${info.name} ${info.mistakes[0]?.line}`} info={info} project={project} />
            ))}
          </ul>
        )}
      </Card>
    </Part>
  );
}
