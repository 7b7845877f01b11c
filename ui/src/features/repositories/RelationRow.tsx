import { Trash2 } from "lucide-react";
import { Button, IconButton } from "@/components/Button";
import { Badge } from "@/components/Status";
import { LINE } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import type { RelationState, RepoChange, RepoRelation } from "@/kernel";
import { strings } from "./strings";

export function RelationRow({ relation, change }: { relation: RepoRelation; change(change: RepoChange): void }) {
  const t = useStrings(strings);
  const { key, state, evidence } = relation;
  const sentence = `${key.from} ${t.kinds[key.kind]} ${key.to}`;
  const decide = (state: RelationState, label: string) => (
    <Button aria-label={`${label}: ${sentence}`} onClick={() => change({ type: "decide", key, state })}>
      {label}
    </Button>
  );
  return (
    <div data-testid="relation" data-state={state} className={LINE}>
      <div className="min-w-48 flex-1">
        <p className="flex items-center gap-2">
          <span className="min-w-0 wrap-anywhere">
            {key.from} <span className="text-soft">{t.kinds[key.kind]}</span> {key.to}
          </span>
          {state === "proposed" && <Badge tone="waiting">{t.proposed}</Badge>}
          {state === "rejected" && <Badge>{t.rejected}</Badge>}
        </p>
        {evidence.length === 0 && <p className="text-caption text-soft">{t.findings.no_evidence}</p>}
        {evidence.map(({ file, line, via, text }) => (
          <p key={`${file}:${line} ${text}`} className="select-text text-caption text-soft wrap-anywhere">
            <span className="font-mono text-small">{`${file}:${line}`}</span> · {t.via[via]}
            {text && ` · ${text}`}
          </p>
        ))}
      </div>
      <div className="flex items-center gap-2">
        {state !== "accepted" && decide("accepted", t.accept)}
        {state !== "rejected" && decide("rejected", t.reject)}
        {state === "rejected" && (
          <IconButton icon={Trash2} label={t.remove(sentence)} onClick={() => change({ type: "unrelate", key })} />
        )}
      </div>
    </div>
  );
}
