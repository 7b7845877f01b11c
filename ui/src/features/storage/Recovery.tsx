import { DatabaseZap } from "lucide-react";
import { useEffect, useState } from "react";
import { ErrorNote, Loading } from "@/components/Status";
import { useLocale, useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { type Change, commands, type ReinsError, watch } from "@/kernel";
import { pickFile } from "@/kernel/files";
import { BACKUP_EXTENSIONS, formatTime, useBackups } from "./backups";
import { JobButton, JobStatus } from "./JobStatus";
import { restore, runJob } from "./jobs";
import { startOver } from "./news";
import { strings } from "./strings";

const startEmpty = () => runJob("backup", () => commands.storageStartEmpty().then(() => null));

/** Stands in for the workbench while the database is damaged. */
export function Recovery({ damage }: { damage: ReinsError }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const { data, error, refetch } = useBackups();
  const [uploadError, setUploadError] = useState<unknown>(null);
  const newest = data?.backups.find(({ problem }) => problem === null);
  const setAside = data?.set_aside.find(({ path }) => damage.message.endsWith(path));
  // The way out may also be taken in a terminal, or in another window.
  useEffect(
    () => watch(commands.changesWatch, (change: Change) => change.type === "replaced" && startOver(change)),
    [],
  );

  function restoreFile() {
    setUploadError(null);
    pickFile({ label: t.backupFile, extensions: BACKUP_EXTENSIONS }, restore).catch(setUploadError);
  }

  return (
    <div className="flex flex-col gap-3">
      <DatabaseZap className="size-6 text-faint" />
      <h1 className="font-medium text-title">{t.damaged}</h1>
      <p className="text-soft">{t.damagedHelp}</p>
      <KernelText
        as="p"
        text={damage.message}
        className="select-text rounded-lg bg-hover px-3 py-2 text-small text-soft wrap-anywhere"
      />
      {error && <ErrorNote error={error} onRetry={refetch} />}
      {!data && !error && <Loading />}
      {data && <p>{newest ? t.newestBackup(formatTime(newest.at, locale), newest.sessions) : t.noBackupKnown}</p>}
      <div className="grid grid-cols-2 gap-2">
        {newest && (
          <JobButton variant="primary" className="h-8" onClick={() => restore(null)}>
            {t.restoreNewest}
          </JobButton>
        )}
        {setAside && (
          <JobButton className="h-8 border" onClick={() => restore(setAside.path)}>
            {t.salvage}
          </JobButton>
        )}
        <JobButton className="h-8 border" onClick={restoreFile}>
          {t.restoreFile}
        </JobButton>
        <JobButton className="h-8 border" onClick={startEmpty}>
          {t.startEmpty}
        </JobButton>
      </div>
      <JobStatus job="backup" />
      {uploadError !== null && <ErrorNote error={uploadError} />}
    </div>
  );
}
