import { Trash2, X } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { Button, IconButton } from "@/components/Button";
import { Badge } from "@/components/Status";
import { openSession } from "@/features/panes/store";
import { strings as sessionStrings } from "@/features/session/strings";
import { Card, Empty } from "@/features/settings/sections/Row";
import { Segments } from "@/features/usage/Segments";
import { useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import type { ContentSize, StorageReport } from "@/kernel";
import { baseName } from "@/lib/paths";
import { askToErase } from "./erase";
import { PAINTS } from "./Overview";
import { strings } from "./strings";

const FIRST_ROWS = 6;
const MORE_ROWS = 25;
const CONTENT = ["messages", "tool_output", "images"] as const;
const GROUPINGS = ["project", "session"] as const;
const NUMBER = "whitespace-nowrap py-2.5 pr-4 pl-3 text-right font-normal";
const NAME = "min-w-0 truncate rounded-sm text-left enabled:hover:underline";

/** Outside the page, so that it is as the user left it. */
export const useListing = create<{ by: (typeof GROUPINGS)[number]; cwd: string | null; rows: number }>(() => ({
  by: "project",
  cwd: null,
  rows: FIRST_ROWS,
}));

const list = (by: (typeof GROUPINGS)[number], cwd: string | null = null) =>
  useListing.setState({ by, cwd, rows: FIRST_ROWS });

const sum = ({ messages, tool_output, images }: ContentSize) => messages + tool_output + images;

interface Line {
  key: string;
  name: ReactNode;
  size: ContentSize;
  action?: ReactNode;
}

/** The biggest projects or sessions. Choosing a project lists its sessions. */
export function Biggest({ report }: { report: StorageReport }) {
  const t = useStrings(strings);
  const { untitled } = useStrings(sessionStrings);
  const { by, cwd, rows } = useListing();
  const projects = report.projects.map(
    ({ path, sessions, size }): Line => ({
      key: path,
      size,
      name: (
        <>
          <button type="button" title={path} className={NAME} onClick={() => list("session", path)}>
            {baseName(path)}
          </button>
          <span className="shrink-0 text-faint">{t.sessionCount(sessions)}</span>
        </>
      ),
    }),
  );
  const sessions = report.sessions.map(
    (session): Line => ({
      key: session.id,
      size: session.size,
      name: (
        <>
          <button
            type="button"
            disabled={session.deleted}
            className={NAME}
            onClick={() => openSession(session.id, session.cwd)}
          >
            {session.title || untitled}
          </button>
          {session.deleted ? (
            <Badge>{t.inBin}</Badge>
          ) : (
            <span className="max-w-32 shrink-0 truncate text-faint">{baseName(session.cwd)}</span>
          )}
        </>
      ),
      action: <IconButton small icon={Trash2} label={t.eraseNow} onClick={() => askToErase(session)} />,
    }),
  );
  const lines = by === "project" ? projects : sessions;

  return (
    <div className="flex flex-col gap-3">
      <div className="flex items-center gap-2">
        <Segments
          label={t.sizeBy}
          choices={GROUPINGS.map((value) => ({ value, label: t.by[value] }))}
          value={by}
          onChange={(by) => list(by)}
        />
        {cwd && (
          <Button aria-label={t.showAllProjects(baseName(cwd))} className="min-w-0" onClick={() => list("session")}>
            <span className="truncate">{baseName(cwd)}</span>
            <X className="size-3.5" />
          </Button>
        )}
      </div>
      {lines.length === 0 ? (
        <Card>
          <Empty>{t.noSessions}</Empty>
        </Card>
      ) : (
        <div>
          <Table heading={t.by[by]} lines={lines.slice(0, rows)} />
          <div className="mt-1 flex min-h-7 items-center justify-between gap-4 pl-1">
            <p className="text-faint text-small">{t.sharedNote}</p>
            {lines.length > rows && (
              <Button variant="ghost" onClick={() => useListing.setState({ rows: rows + MORE_ROWS })}>
                {t.showMore}
              </Button>
            )}
          </div>
        </div>
      )}
    </div>
  );
}

function Table({ heading, lines }: { heading: string; lines: Line[] }) {
  const t = useStrings(strings);
  const most = Math.max(1, ...lines.map(({ size }) => sum(size)));
  const hasActions = lines.some(({ action }) => action);
  return (
    <div className="overflow-x-auto rounded-xl border bg-inset">
      <table aria-label={heading} className="w-full text-caption tabular-nums">
        <thead className="text-faint text-small">
          <tr>
            <th scope="col" className="w-full px-4 text-left font-normal">
              {heading}
            </th>
            {[...CONTENT.map((kind) => t.kinds[kind]), t.size].map((label) => (
              <th key={label} scope="col" className={NUMBER}>
                {label}
              </th>
            ))}
            {hasActions && <td />}
          </tr>
        </thead>
        <tbody>
          {lines.map(({ key, name, size, action }) => (
            <tr key={key} className="border-t">
              <th scope="row" className="min-w-40 max-w-0 pl-4 text-left font-normal">
                <div className="@container flex items-center gap-4">
                  <div className="flex min-w-0 flex-1 items-center gap-2">{name}</div>
                  <div
                    aria-hidden
                    className="flex @max-xs:hidden h-1 w-[26%] shrink-0 overflow-hidden rounded-full bg-hover"
                  >
                    {CONTENT.map((kind) => (
                      <span key={kind} style={{ ...PAINTS[kind], width: `${(100 * size[kind]) / most}%` }} />
                    ))}
                  </div>
                </div>
              </th>
              {CONTENT.map((kind) => (
                <td key={kind} className={`${NUMBER} text-soft`}>
                  {size[kind] > 0 ? (
                    formatBytes(size[kind])
                  ) : (
                    <span role="img" aria-label={t.nothing} className="text-faint">
                      –
                    </span>
                  )}
                </td>
              ))}
              <td className={NUMBER}>{formatBytes(sum(size))}</td>
              {hasActions && <td className="pr-2">{action}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
