import { Badge } from "@/components/Status";
import { useHarnesses } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { McpCandidate, McpPreview } from "@/kernel";
import { baseName } from "@/lib/paths";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";

export const canImport = ({ state }: McpCandidate) => state.kind === "new" || state.kind === "clash";

interface CandidatesProps {
  preview: McpPreview;
  picks: string[];
  onPick(id: string, picked: boolean): void;
}

export function Candidates({ preview: { servers, unreadable, keyring }, picks, onPick }: CandidatesProps) {
  const t = useStrings(strings);
  const harnesses = useHarnesses().data;
  const nameOf = (id: string) => harnesses?.find((harness) => harness.id === id)?.name ?? id;
  const notes = ({ state, project, enabled, secrets, unset, left_out, variable_in_arguments }: McpCandidate) =>
    [
      state.kind === "clash" && t.clashes(state.wanted),
      project && t.onlyIn(baseName(project)),
      !enabled && t.staysOff,
      secrets.length > 0 && (keyring ? t.toKeyring : t.notCopied)(secrets.join(", ")),
      unset.length > 0 && t.needs(unset.join(", ")),
      left_out.length > 0 && t.leftOut(left_out.join(", ")),
      variable_in_arguments && t.variableInArguments,
    ].filter(Boolean);

  return (
    <>
      {servers.length === 0 && <p className="text-caption text-soft">{t.noneFound}</p>}
      {servers.length > 0 && (
        <ul aria-label={t.found} className="divide-y rounded-xl border bg-inset">
          {servers.map((server) => (
            <li key={`${server.id} ${server.sources[0]?.path}`} aria-label={server.name} className="px-3 py-2.5">
              <label className="flex items-center gap-2.5">
                <input
                  type="checkbox"
                  className="size-4 shrink-0 accent-primary"
                  disabled={!canImport(server)}
                  checked={picks.includes(server.id)}
                  onChange={({ target }) => onPick(server.id, target.checked)}
                />
                <span className="shrink-0">{server.name}</span>
                {server.state.kind !== "new" && (
                  <Badge tone={server.state.kind === "present" ? "plain" : "warning"}>
                    {t.states[server.state.kind]}
                  </Badge>
                )}
                <span
                  className="min-w-0 flex-1 truncate text-right text-caption text-soft"
                  title={server.sources.map(({ path }) => path).join("\n")}
                >
                  {[...new Set(server.sources.map(({ harness }) => nameOf(harness)))].join(", ")}
                </span>
              </label>
              <div className="select-text pl-6.5 text-small text-soft wrap-anywhere">
                <p className="font-mono">{revealHidden(server.target)}</p>
                {server.state.kind === "unusable" && <KernelText as="p" text={server.state.why} />}
                {canImport(server) && <p>{revealHidden(notes(server).join(" "))}</p>}
              </div>
            </li>
          ))}
        </ul>
      )}
      {unreadable.map(({ path, why }) => (
        <p key={path} className="select-text text-small text-soft wrap-anywhere">
          <span className="text-warning">{t.skipped}</span> {revealHidden(path)}: <KernelText text={why} />
        </p>
      ))}
    </>
  );
}
