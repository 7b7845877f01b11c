import { useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import { FileLink } from "@/components/markdown/FileLink";
import { Badge } from "@/components/Status";
import { useLive, useLog } from "@/features/session/live";
import { useStrings } from "@/i18n";
import type { Item } from "@/kernel";
import { relativeTo } from "@/lib/paths";
import { revealHidden } from "@/lib/text";
import { LineCounts } from "./Call";
import { appliedChanges, changedFiles, readChangedFiles } from "./changes";
import { Inset } from "./Inset";
import { Line } from "./Line";
import { strings } from "./strings";
import { useTimelineView, useView } from "./view";

/** The files that a turn's tool calls changed. `whole` says that `items` are all of the turn's. */
export function ChangedFiles({ turn, items, whole }: { turn: number; items: Item[]; whole: boolean }) {
  const t = useStrings(strings);
  const session = useLive().id;
  const cwd = useLog((log) => log.session.cwd);
  const { toggle } = useTimelineView();
  const key = `files ${turn}`;
  const open = useView((state) => state.toggled.get(key) ?? false);
  const last = items.at(-1)?.id ?? 0;
  const { data: read = [] } = useQuery({
    queryKey: ["changed-files", session, turn, last],
    queryFn: () => readChangedFiles(session, turn, last),
    enabled: !whole,
    gcTime: 60_000,
  });
  const files = whole ? changedFiles(appliedChanges(items)) : read;
  if (files.length === 0) return null;

  return (
    <div data-testid="changed-files">
      <Line icon={FileDiff} fold={{ open, onToggle: () => toggle(key, !open) }}>
        <span className="text-soft">{t.filesChanged(files.length)}</span>
        <LineCounts changes={files} />
      </Line>
      {open && (
        <Inset className="mt-0.5 mb-1">
          {files.map((file) => {
            const name = revealHidden(relativeTo(cwd, file.path));
            const style = "truncate font-mono text-small text-soft";
            return (
              <div key={file.path} className="flex min-h-8 items-center gap-2 px-3">
                {file.kind === "delete" ? (
                  <span className={style}>{name}</span>
                ) : (
                  <FileLink path={file.path} line={file.line} className={style}>
                    {name}
                  </FileLink>
                )}
                {file.kind !== "update" && <Badge>{t.changes[file.kind]}</Badge>}
                <span className="ml-auto" />
                <LineCounts changes={[file]} />
              </div>
            );
          })}
        </Inset>
      )}
    </div>
  );
}
