import { useMutation } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { Button } from "@/components/Button";
import { Badge, ErrorNote } from "@/components/Status";
import { Card, Group, LINE } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { MemoryFinding, MemoryView } from "@/kernel";
import { relativeTo } from "@/lib/paths";
import { changeMemory, refreshMemory } from "./changes";
import { Some } from "./Some";
import { strings } from "./strings";

const keyOf = ({ kind, path, entry, detail }: MemoryFinding) => [kind, path, entry, detail].join();

/** At the top of the page, since what such a file holds is missing from the lists. */
export function BrokenFiles({ view }: { view: MemoryView }) {
  const t = useStrings(strings);
  const broken = view.findings.filter(({ kind }) => kind === "broken");
  return broken.map((finding) => (
    <div key={keyOf(finding)} role="alert" className="flex gap-2 rounded-xl border border-danger/40 p-3 text-caption">
      <CircleAlert className="h-lh text-danger" />
      <div className="min-w-0 select-text wrap-anywhere">
        <p>{t.broken}</p>
        <p className="font-mono text-small">{finding.path}</p>
        <KernelText as="p" text={finding.detail} className="text-small text-soft" />
      </div>
    </div>
  ));
}

export function Upkeep({ cwd, view }: { cwd: string | null; view: MemoryView }) {
  const t = useStrings(strings);
  const checking = useMutation({ mutationFn: refreshMemory });
  const maintaining = useMutation({ mutationFn: () => changeMemory(cwd, { type: "maintain" }) });
  const { findings, entries, folder } = view;
  const fixable = findings.filter((finding) => finding.fixable).length;
  return (
    <Group id="memory_upkeep">
      <Card>
        <div className={LINE}>
          <div className="min-w-0 flex-1">
            <p role="status">{checking.isPending ? t.checking : t.found(findings.length, fixable)}</p>
            <p className="select-text font-mono text-small text-soft wrap-anywhere">{folder}</p>
          </div>
          <div className="flex gap-2">
            <Button onClick={() => checking.mutate()}>{t.check}</Button>
            <Button disabled={fixable === 0 || maintaining.isPending} onClick={() => maintaining.mutate()}>
              {t.maintain}
            </Button>
          </div>
          {maintaining.error && <ErrorNote error={maintaining.error} className="w-full" />}
        </div>
        <Some items={findings} step={8}>
          {(finding) => (
            <div key={keyOf(finding)} data-testid="memory-finding" className="select-text px-4 py-3 text-caption">
              <p className="flex items-center gap-2">
                <Badge tone={finding.fixable ? "plain" : "warning"}>{t.findings[finding.kind]}</Badge>
                <span className="truncate">
                  {entries.find(({ id }) => id === finding.entry)?.content.text ?? relativeTo(folder, finding.path)}
                </span>
              </p>
              <KernelText as="p" text={finding.detail} className="mt-0.5 text-small text-soft wrap-anywhere" />
            </div>
          )}
        </Some>
      </Card>
    </Group>
  );
}
