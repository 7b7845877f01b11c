import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { ErrorNote, Loading } from "@/components/Status";
import { HooksInstall } from "@/features/install/HooksInstall";
import { useOwner } from "@/features/panel/owner";
import { projectAt } from "@/features/panes/store";
import { useProjects } from "@/features/projects/queries";
import { useSettingsPage } from "@/features/settings/page";
import { Select, Switch } from "@/features/settings/sections/controls";
import { Card, Empty, Group, Row } from "@/features/settings/sections/Row";
import { changeSetting, useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { commands, type MemoryMode } from "@/kernel";
import { baseName } from "@/lib/paths";
import { Inbox } from "./Inbox";
import { GeneralShelf, ProjectShelf } from "./Shelves";
import { strings } from "./strings";
import { BrokenFiles, Upkeep } from "./Upkeep";

const MODES: MemoryMode[] = ["off", "ask", "auto"];

/** People edit the files by hand, so they are read at each look. */
const useMemory = (cwd: string | null) =>
  useQuery({
    queryKey: ["memory", "view", cwd],
    queryFn: () => commands.memoryRead(cwd, null),
    refetchOnMount: "always",
    refetchOnWindowFocus: "always",
  });

export function MemorySection() {
  const t = useStrings(strings);
  const owner = useOwner();
  const [chosen, setChosen] = useState<string | null>(null);
  // It is read apart, so that a project whose folder is gone hides nothing else.
  const general = useMemory(null);
  const cwd = chosen ?? (owner && projectAt(owner.cwd)) ?? general.data?.projects[0] ?? null;
  const project = useMemory(cwd);
  const recent = useProjects().data?.map(({ path }) => path) ?? [];
  const folders = [...new Set([...recent, ...(general.data?.projects ?? []), ...(cwd ? [cwd] : [])])];
  const view = project.data ?? general.data;
  const isRead = view !== undefined;
  useEffect(() => {
    // A jump to a row came before the row did.
    if (isRead) useSettingsPage.setState(({ sought }) => ({ sought: sought && { ...sought } }));
  }, [isRead]);

  return (
    <>
      {view && <BrokenFiles view={view} />}
      <Switches />
      {general.error && <ErrorNote error={general.error} onRetry={general.refetch} />}
      {general.isPending && <Loading />}
      {view && (
        <>
          <Inbox view={view} />
          <Group id="memory_project">
            {cwd ? (
              <div className="flex flex-col gap-3">
                <Select
                  label={t.project}
                  choices={folders.map((value) => ({ value, label: baseName(value), description: value }))}
                  value={cwd}
                  onChange={setChosen}
                />
                {project.error && <ErrorNote error={project.error} onRetry={project.refetch} />}
                {project.data && <ProjectShelf key={cwd} cwd={cwd} view={project.data} />}
                {project.isPending && <Loading />}
              </div>
            ) : (
              <Card>
                <Empty>{t.noProject}</Empty>
              </Card>
            )}
          </Group>
          <GeneralShelf kind="profile" view={view} />
          <GeneralShelf kind="note" view={view} />
          <Upkeep cwd={project.data ? cwd : null} view={view} />
        </>
      )}
      <HooksInstall />
    </>
  );
}

function Switches() {
  const t = useStrings(strings);
  const { mode, pause_profile, distil_with_model } = useSettings((settings) => settings.memory);
  const hasProvider = useSettings(({ provider }) => Object.keys(provider).length > 0);
  return (
    <Card>
      <Row id="memory_mode">
        {(label) => (
          <Select
            label={label}
            choices={MODES.map((value) => ({ value, ...t.modes[value] }))}
            value={mode}
            onChange={(mode) => changeSetting("memory", "mode", mode)}
          />
        )}
      </Row>
      <Row id="memory_pause">
        {(label) => (
          <Switch
            label={label}
            on={pause_profile}
            disabled={mode === "off"}
            onChange={(on) => changeSetting("memory", "pause_profile", on)}
          />
        )}
      </Row>
      <Row id="memory_model">
        {(label) => (
          <>
            <Switch
              label={label}
              on={distil_with_model}
              disabled={mode === "off"}
              onChange={(on) => changeSetting("memory", "distil_with_model", on)}
            />
            {distil_with_model && !hasProvider && <p className="w-full text-caption text-warning">{t.needsProvider}</p>}
          </>
        )}
      </Row>
    </Card>
  );
}
