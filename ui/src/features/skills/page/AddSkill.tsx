import { useMutation } from "@tanstack/react-query";
import { FileUp, FolderUp } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "@/components/Button";
import { Field } from "@/components/Field";
import { ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Select } from "@/features/settings/sections/controls";
import { Card, Group, LINE } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { host, type SkillHarness, type SkillOutcome } from "@/kernel";
import { chooseFile, withFile } from "@/kernel/files";
import { baseName } from "@/lib/paths";
import { useDrop } from "@/lib/useDrop";
import { add } from "./changes";
import { chosenFolder, droppedPackages } from "./packages";
import { strings } from "./strings";

type Job = () => Promise<SkillOutcome | null>;

export function AddSkill({ project, harnesses }: { project: string | null; harnesses: SkillHarness[] }) {
  const t = useStrings(strings);
  const [source, setSource] = useState("");
  const [inProject, setInProject] = useState(false);
  const [ticked, setTicked] = useState<Record<string, boolean>>({});
  const [showsAll, setShowsAll] = useState(false);
  const folderInput = useRef<HTMLInputElement>(null);

  const target = inProject ? project : null;
  const able = harnesses.filter(({ in_projects }) => in_projects || target === null);
  const shown = able.filter(({ present }) => present || showsAll);
  const chosen = able.filter(({ id, present }) => ticked[id] ?? present).map(({ id }) => id);

  const { mutate, data, error, isPending } = useMutation({
    async mutationFn(jobs: Job[]) {
      const outcomes: SkillOutcome[] = [];
      for (const job of jobs) {
        const outcome = await job();
        if (outcome) outcomes.push(outcome);
      }
      return outcomes;
    },
  });
  // To the kernel, no harness means all.
  const isReady = chosen.length > 0 && !isPending;
  const install = (path: string) => add(target, path, chosen);
  const upload = (read: () => Promise<File>) => async () => withFile(await read(), install);
  const dropping = useDrop((dropped) => isReady && mutate(droppedPackages(dropped).map(upload)));

  function installTyped() {
    if (!isReady || !source.trim()) return;
    mutate([() => install(source.trim())], { onSuccess: (done) => done.length > 0 && setSource("") });
  }
  async function pickFile() {
    const file = await chooseFile({ label: t.files, extensions: ["md", "zip", "skill"] });
    if (file) mutate([() => file.open(install)]);
  }
  async function pickFolder() {
    if (!host.desktop) return folderInput.current?.click();
    const path = await host.pickFolder();
    if (path) mutate([() => install(path)]);
  }

  return (
    <Group id="skill_add">
      <Card>
        <div className="flex flex-wrap items-center gap-2 px-4 py-3">
          <Field
            aria-label={t.source}
            placeholder={t.source}
            className="flex-1 basis-36 text-caption"
            value={source}
            onChange={setSource}
            onEnter={installTyped}
          />
          <Button variant="primary" disabled={!isReady || !source.trim()} onClick={installTyped}>
            {t.install}
          </Button>
          <Button disabled={!isReady} onClick={() => pickFile().catch(toastError)}>
            <FileUp className="size-3.5" />
            {t.chooseFile}
          </Button>
          <Button disabled={!isReady} onClick={() => pickFolder().catch(toastError)}>
            <FolderUp className="size-3.5" />
            {t.chooseFolder}
          </Button>
          <input
            ref={folderInput}
            type="file"
            hidden
            {...{ webkitdirectory: "" }}
            onChange={({ target: input }) => {
              const files = [...(input.files ?? [])];
              input.value = "";
              if (files.length > 0) mutate([upload(() => chosenFolder(files))]);
            }}
          />
          {isPending && <Loading label={t.installing} className="w-full" />}
          {error && <ErrorNote error={error} className="w-full" />}
          {data?.map((outcome) => (
            <Done key={outcome.skills.map(({ id }) => id).join()} {...outcome} />
          ))}
        </div>
        <div className={LINE}>
          <p className="w-20 shrink-0">{t.who}</p>
          <fieldset
            aria-label={t.who}
            className="flex min-w-0 flex-1 flex-wrap items-center justify-end gap-x-4 gap-y-1"
          >
            {shown.map(({ id, name }) => (
              <label key={id} className="flex h-7 items-center gap-1.5 text-caption">
                <input
                  type="checkbox"
                  className="accent-primary"
                  checked={chosen.includes(id)}
                  onChange={({ target }) => setTicked({ ...ticked, [id]: target.checked })}
                />
                {name}
              </label>
            ))}
            {shown.length < able.length && (
              <Button variant="ghost" onClick={() => setShowsAll(true)}>
                {t.others(able.length - shown.length)}
              </Button>
            )}
          </fieldset>
        </div>
        {project && (
          <div className={LINE}>
            <p className="flex-1">{t.where}</p>
            <Select
              label={t.where}
              value={inProject ? "project" : "global"}
              choices={[
                { value: "global", label: t.everywhere },
                { value: "project", label: t.only(baseName(project)) },
              ]}
              onChange={(scope) => setInProject(scope === "project")}
            />
          </div>
        )}
      </Card>
      {dropping && isReady && (
        <div className="pointer-events-none fixed inset-1 z-20 grid place-items-center rounded-xl border-2 border-focus border-dashed bg-scrim">
          <p className="flex items-center gap-2 rounded-2xl border bg-card px-5 py-4 shadow-float">
            <FolderUp />
            {t.dropHere}
          </p>
        </div>
      )}
    </Group>
  );
}

function Done({ skills, changed, notes }: SkillOutcome) {
  const t = useStrings(strings);
  return (
    <div role="status" className="w-full select-text text-caption wrap-anywhere">
      <p>{(changed ? t.installed : t.already)(skills.map(({ name }) => name).join(", "))}</p>
      {notes.map((note) => (
        <KernelText key={note} as="p" text={note} className="text-small text-soft" />
      ))}
    </div>
  );
}
