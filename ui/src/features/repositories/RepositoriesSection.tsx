import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ConfirmRemoval } from "@/components/confirm";
import { Field } from "@/components/Field";
import { Badge, ErrorNote, Loading, Spinner } from "@/components/Status";
import { Limits } from "@/features/rules/Limits";
import { FilePath } from "@/features/rules/RuleEditor";
import { TextSetting } from "@/features/settings/sections/controls";
import { Card, Empty, Group, LINE } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type MappedRepo, type RepoChange, type RepoFinding, type RepoMap } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { queryClient } from "@/lib/queryClient";
import { RelationDialog } from "./dialogs";
import { RelationRow } from "./RelationRow";
import { strings } from "./strings";

const queryKey = ["repositories"];
const STATES = ["proposed", "accepted", "rejected"];
const ADVICE = ["cycle", "no_evidence", "unreadable"];

/** With no change, it verifies. */
async function run(change: RepoChange | null): Promise<RepoMap> {
  const map = await (change ? commands.reposChange(change) : commands.reposRead(true));
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, map);
  return map;
}

export function RepositoriesSection() {
  const t = useStrings(strings);
  const [folder, setFolder] = useState("");
  // The file may be edited by hand.
  const { data, error, refetch } = useQuery({
    queryKey,
    queryFn: () => commands.reposRead(false),
    staleTime: 0,
    refetchOnWindowFocus: "always",
  });
  const running = useMutation({ mutationFn: run });
  const { mutate, isPending, variables } = running;
  const start = (change: RepoChange | null) => isPending || mutate(change);
  const path = folder.trim();
  const discover = () => start({ type: "discover", folders: path ? [path] : [], dry_run: false });
  async function remove({ name }: MappedRepo) {
    const confirmed = await showDialog<boolean>((close) => (
      <ConfirmRemoval name={name} onClose={close}>
        {t.removalHelp}
      </ConfirmRemoval>
    ));
    if (confirmed) mutate({ type: "remove", name });
  }
  async function relate() {
    const names = data?.repositories.map(({ name }) => name) ?? [];
    await showDialog((close) => <RelationDialog names={names} run={run} close={close} />);
    running.reset();
  }
  const scanned = variables === null || variables?.type === "discover" ? running.data : undefined;
  // What a scan found stays in view while the user goes to an editor to put it right.
  const same = (one: RepoFinding, other: RepoFinding) => one.detail === other.detail;
  const fresh = data?.findings.filter((one) => !scanned?.findings.some((other) => same(one, other))) ?? [];
  const findings = [...fresh, ...(scanned?.findings ?? [])];
  const relations = [...(data?.relations ?? [])].sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));

  return (
    <>
      <Group id="repository_discovery">
        <Card>
          <div className={LINE}>
            <div className="flex flex-1 flex-wrap items-center gap-2">
              <Field
                aria-label={t.folder}
                placeholder={t.folderSample}
                className="flex-1 basis-64 font-mono text-small"
                value={folder}
                onChange={setFolder}
                onEnter={discover}
              />
              <Button variant="primary" onClick={discover}>
                {t.discover}
              </Button>
              <Button disabled={!path} onClick={() => start({ type: "add", path, name: null, purpose: null })}>
                {t.addOne}
              </Button>
              <Button disabled={!data?.repositories.length} onClick={() => start(null)}>
                {t.verify}
              </Button>
            </div>
            <p role="status" className="flex w-full items-center gap-2 text-caption text-soft empty:hidden">
              {isPending && (variables === null || variables?.type === "discover") && <Spinner label={t.reading} />}
              {scanned && variables && t.mapped(scanned.repositories.length, scanned.relations.length)}
              {scanned &&
                !variables &&
                t.verified(scanned.findings.filter(({ kind }) => !ADVICE.includes(kind)).length)}
            </p>
            {running.error && <ErrorNote error={running.error} className="w-full" />}
          </div>
          {findings.map(({ kind, line, detail }) => (
            <p
              key={`${line} ${detail}`}
              data-testid="repo-finding"
              className="flex items-baseline gap-2 px-4 py-2 text-caption"
            >
              <Badge tone={ADVICE.includes(kind) ? "plain" : "warning"}>{t.findings[kind]}</Badge>
              <KernelText text={detail} className="min-w-0 flex-1 select-text wrap-anywhere" />
              {line !== null && <span className="shrink-0 text-soft">{t.line(line)}</span>}
            </p>
          ))}
        </Card>
        <Limits limits={scanned?.limits ?? []} />
      </Group>
      <Group id="repository_list">
        <Card>
          {error ? <ErrorNote error={error} onRetry={refetch} className="p-4" /> : !data && <Loading className="p-4" />}
          {data?.repositories.length === 0 && <Empty>{t.noRepositories}</Empty>}
          {data?.repositories.map((repository) => (
            <RepositoryRow key={repository.name} repository={repository} onRemove={() => remove(repository)} />
          ))}
        </Card>
      </Group>
      <Group id="repository_relations">
        {data && (
          <Card>
            {relations.length === 0 && <Empty>{t.noRelations}</Empty>}
            {relations.map((relation) => (
              <RelationRow key={JSON.stringify(relation.key)} relation={relation} change={mutate} />
            ))}
          </Card>
        )}
        <div className="mt-3 flex items-center justify-between gap-6">
          <Button disabled={(data?.repositories.length ?? 0) < 2} onClick={relate}>
            <Plus className="size-3.5" />
            {t.addRelation}
          </Button>
          <FilePath path={data?.path ?? null} />
        </div>
      </Group>
    </>
  );
}

function RepositoryRow({ repository, onRemove }: { repository: MappedRepo; onRemove(): void }) {
  const t = useStrings(strings);
  const { name, path, purpose } = repository;
  return (
    <div data-testid="repository" className={LINE}>
      <div className="min-w-40 flex-1">
        <p className="truncate">{name}</p>
        <FilePath path={path} />
      </div>
      <div className="flex flex-1 basis-48 flex-wrap items-center gap-2 [&_input]:flex-1 [&_input]:font-sans [&_input]:text-caption">
        <TextSetting
          wide
          label={t.purposeOf(name)}
          placeholder={t.purpose}
          value={purpose}
          save={async (text) => void (await run({ type: "describe", name, purpose: text ?? "" }))}
        />
        <IconButton icon={Trash2} label={t.remove(name)} onClick={onRemove} />
      </div>
    </div>
  );
}
