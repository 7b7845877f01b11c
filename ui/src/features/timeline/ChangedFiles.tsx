import { FileDiff } from "lucide-react";
import { use } from "react";
import { Button } from "@/components/Button";
import { FileLink, FileOpener } from "@/components/markdown/FileLink";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { openReview } from "@/features/panel/store";
import { useLive, useLog } from "@/features/session/live";
import { useStrings } from "@/i18n";
import type { Item, Turn } from "@/kernel";
import { relativeTo } from "@/lib/paths";
import { revealHidden } from "@/lib/text";
import { LineCounts } from "./Call";
import type { ChangedFile } from "./changes";
import { Inset } from "./Inset";
import { Line } from "./Line";
import { strings } from "./strings";
import { useChangedFiles } from "./useChangedFiles";
import { useTimelineView, useView } from "./view";

const MOST_LISTED = 50;

/** The files that changed during a turn, whoever changed them. `whole` says that `items` are all of the turn's. */
export function ChangedFiles({ turn, items, whole }: { turn: Turn; items: Item[]; whole: boolean }) {
  const t = useStrings(strings);
  const session = useLive().id;
  const openFile = use(FileOpener);
  const { toggle } = useTimelineView();
  const key = `files ${turn.number}`;
  const open = useView((state) => state.toggled.get(key) ?? false);
  const { count, files, reviewable, loading, error } = useChangedFiles(turn, items, whole, open);
  if (count === 0) return null;

  const review = (path?: string) => openReview(session, { type: "turn", turn: turn.number }, path);
  const listed = files.slice(0, MOST_LISTED);
  return (
    <div data-testid="changed-files">
      <div className="flex flex-wrap items-center gap-1">
        <Line icon={FileDiff} fold={{ open, onToggle: () => toggle(key, !open) }}>
          <span className="whitespace-nowrap text-soft">{t.filesChanged(count)}</span>
          <LineCounts changes={files} />
          {turn.undone.files && <Badge>{t.filesUndone}</Badge>}
        </Line>
        {reviewable && (
          <Button variant="ghost" onClick={() => review()}>
            {t.review}
          </Button>
        )}
      </div>
      {open && (
        <Inset className="mt-0.5 mb-1">
          <FileOpener value={reviewable ? review : openFile}>
            {listed.map((file) => (
              <FileRow key={file.path} file={file} opens={reviewable || file.kind !== "delete"} />
            ))}
          </FileOpener>
          {loading && <Loading className="h-8 px-3" />}
          {!loading && count > listed.length && (
            <p className="flex min-h-8 items-center px-3 text-faint text-small">{t.moreFiles(count - listed.length)}</p>
          )}
          {reviewable && <p className="px-3 py-1.5 text-faint text-small">{t.whoeverChanged}</p>}
          {error && <ErrorNote error={error} className="p-3" />}
        </Inset>
      )}
    </div>
  );
}

function FileRow({ file, opens }: { file: ChangedFile; opens: boolean }) {
  const t = useStrings(strings);
  const cwd = useLog((log) => log.session.cwd);
  const name = revealHidden(relativeTo(cwd, file.path));
  const style = "truncate font-mono text-small text-soft";
  return (
    <div className="flex min-h-8 items-center gap-2 px-3">
      {opens ? (
        <FileLink path={file.path} line={file.line} className={style}>
          {name}
        </FileLink>
      ) : (
        <span className={style}>{name}</span>
      )}
      {file.kind !== "update" && <Badge>{t.changes[file.kind]}</Badge>}
      <span className="ml-auto" />
      <LineCounts changes={[file]} />
    </div>
  );
}
