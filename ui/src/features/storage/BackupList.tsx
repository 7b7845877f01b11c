import { Archive, DatabaseZap, type LucideIcon, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/components/Button";
import { askFirst } from "@/components/confirm";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Switch } from "@/features/settings/sections/controls";
import { Card, Empty, Group, LINE, Row } from "@/features/settings/sections/Row";
import { changeSetting, useSettings } from "@/features/settings/settings";
import { useLocale, useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import { useKernelWords } from "@/i18n/kernel";
import { type Backup, commands } from "@/kernel";
import { pickFile, saveFile } from "@/kernel/files";
import { baseName } from "@/lib/paths";
import { BACKUP_EXTENSIONS, formatTime, useBackups } from "./backups";
import { Done, JobButton, JobStatus } from "./JobStatus";
import { backUp, restore, runJob, useIdle, useJobs } from "./jobs";
import { strings } from "./strings";

async function askToRestore(path: string, name: string) {
  const t = strings[useLocale.getState()];
  if (await askFirst(t.restoreTitle(name), t.restoreHelp, t.restore)) await restore(path);
}

async function askToRemove(path: string) {
  const t = strings[useLocale.getState()];
  if (await askFirst(t.removeTitle(baseName(path)), t.removeHelp, t.remove))
    await runJob("backup", () => commands.storageRemoveBackup(path).then(() => null));
}

async function saveCopy(): Promise<Backup | null> {
  let saved: Backup | null = null;
  // Swedish dates are ISO dates, in local time.
  await saveFile(`reins-${new Date().toLocaleDateString("sv")}.zip`, async (path) => {
    saved = await commands.storageBackUp(path);
  });
  return saved;
}

export function BackupList({ tooBig }: { tooBig: boolean }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const automatic = useSettings((settings) => settings.automatic_backups);
  const taken = useJobs((jobs) => jobs.results.backup);
  const { data, error, refetch } = useBackups();
  const restoreFile = () =>
    pickFile({ label: t.backupFile, extensions: BACKUP_EXTENSIONS }, askToRestore).catch(toastError);

  return (
    <Group id="backups">
      <Card>
        <div className={LINE}>
          <div className="flex flex-1 flex-wrap gap-2">
            <JobButton variant="primary" onClick={backUp}>
              {t.backUp}
            </JobButton>
            <JobButton onClick={() => runJob("backup", saveCopy)}>{t.saveCopy}</JobButton>
            <JobButton className="ml-auto" onClick={restoreFile}>
              {t.restoreFile}
            </JobButton>
          </div>
          <JobStatus job="backup">{taken && <Done>{t.backedUp(formatBytes(taken.bytes))}</Done>}</JobStatus>
        </div>
        {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
        {!data && !error && <Loading className="justify-center p-4" />}
        {data && data.backups.length + data.set_aside.length === 0 && <Empty>{t.noBackups}</Empty>}
        {data && data.backups.length + data.set_aside.length > 0 && (
          <ul aria-label={t.backupList} className="divide-y">
            {data.backups.map(({ path, at, bytes, reason, sessions, problem }) => (
              <Entry
                key={path}
                icon={Archive}
                {...{ path, at, problem }}
                badge={problem ? <Badge tone="warning">{t.unusable}</Badge> : <Badge>{t.reasons[reason]}</Badge>}
                facts={problem ? formatBytes(bytes) : t.binHolds(sessions, formatBytes(bytes))}
              >
                {!problem && (
                  <JobButton onClick={() => askToRestore(path, formatTime(at, locale))}>{t.restore}</JobButton>
                )}
              </Entry>
            ))}
            {data.set_aside.map(({ path, at, bytes }) => (
              <Entry
                key={path}
                icon={DatabaseZap}
                {...{ path, at }}
                badge={<Badge tone="warning">{t.setAside}</Badge>}
                facts={formatBytes(bytes)}
              />
            ))}
          </ul>
        )}
        <Row id="automatic_backups">
          {(label) => (
            <>
              <Switch label={label} on={automatic} onChange={(on) => changeSetting("automatic_backups", on)} />
              {automatic && tooBig && <p className="w-full text-caption text-warning">{t.tooBig}</p>}
            </>
          )}
        </Row>
      </Card>
    </Group>
  );
}

interface EntryProps {
  icon: LucideIcon;
  path: string;
  at: number;
  problem?: string | null;
  badge: ReactNode;
  facts: string;
  children?: ReactNode;
}

function Entry({ icon: Icon, path, at, problem, badge, facts, children }: EntryProps) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const note = problem ? kernelWords(problem) : path;
  const idle = useIdle();
  return (
    <li className="flex items-center gap-3 py-2.5 pr-3 pl-4 text-caption">
      <Icon className="text-faint" />
      <div className="min-w-0 flex-1">
        <p className="flex flex-wrap items-center gap-x-2">
          <span className="tabular-nums">{formatTime(at, useLocale())}</span> {badge}
        </p>
        <p title={note} className="select-text truncate text-faint text-small">
          {note}
        </p>
      </div>
      <p className="whitespace-nowrap text-soft tabular-nums">{facts}</p>
      {children}
      <IconButton icon={Trash2} label={t.remove} onClick={() => idle && askToRemove(path)} />
    </li>
  );
}
