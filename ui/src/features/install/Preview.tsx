import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands, type InstallChange, type InstallOutcome, type InstallRequest } from "@/kernel";
import { Finding } from "./Finding";
import { strings } from "./strings";

export type Asked = Omit<InstallRequest, "dry_run" | "force">;

/** Shows what would change in each file, and changes it when the user agrees. */
export function Preview({ asked, close }: { asked: Asked; close(outcome: InstallOutcome | null): void }) {
  const t = useStrings(strings);
  const { data, error, refetch } = useQuery({
    queryKey: ["install-preview", asked],
    queryFn: () => commands.installChange({ ...asked, dry_run: true, force: false }),
    gcTime: 0,
  });
  const force = Boolean(data?.obstacles.length);
  const apply = useMutation({
    mutationFn: () => commands.installChange({ ...asked, dry_run: false, force }),
    onSuccess: close,
    onError: () => refetch(),
  });
  const possible = data?.obstacles.every((obstacle) => obstacle.forcible) && !apply.isPending;
  const footer = (
    <>
      <Button onClick={() => close(null)}>{t.cancel}</Button>
      <Button variant="primary" disabled={!possible} onClick={() => apply.mutate()}>
        {force ? t.force : t.actions[asked.action]}
      </Button>
    </>
  );
  const title = t[asked.target].titles[asked.action];

  return (
    <Dialog title={title} description={t.promise} footer={footer} working onClose={() => close(null)}>
      {error && <ErrorNote error={error} onRetry={refetch} />}
      {apply.error && <ErrorNote error={apply.error} />}
      {!data && !error && <Loading />}
      {data?.obstacles.map((finding) => (
        <Finding key={finding.kind + finding.path} finding={finding} stops />
      ))}
      {data?.notes.map((finding) => (
        <Finding key={finding.kind + finding.path} finding={finding} stops={false} />
      ))}
      {data?.changes.length === 0 && !force && <p className="text-caption text-soft">{t.nothing}</p>}
      {data?.changes.map((change) => (
        <Change key={change.path} change={change} open={data.changes.length === 1} />
      ))}
    </Dialog>
  );
}

function Change({ change: { path, kind, diff }, open }: { change: InstallChange; open: boolean }) {
  const t = useStrings(strings);
  return (
    <details open={open} className="shrink-0 overflow-hidden rounded-lg border bg-inset">
      <summary className="px-3 py-2 text-caption -outline-offset-2 hover:bg-hover">
        <Badge>{t.kinds[kind]}</Badge> <span className="font-mono text-small wrap-anywhere">{path}</span>
      </summary>
      <div className="select-text border-t py-1 font-mono text-small">
        {diff.split("\n").map((line, index) => (
          <p
            key={index}
            className={clsx(
              "whitespace-pre-wrap py-px pr-3 pl-7 -indent-4 wrap-anywhere",
              line.startsWith("+") && "bg-success/10",
              line.startsWith("-") && "bg-danger/10",
            )}
          >
            {`${line.slice(0, 1)} ${line.slice(1)}`}
          </p>
        ))}
      </div>
    </details>
  );
}
