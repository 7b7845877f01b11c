// The gate editor's part for one of its two reviews.

import { Field } from "@/components/Field";
import { useHarnesses } from "@/features/harnesses/queries";
import { Select } from "@/features/settings/sections/controls";
import { useSettings } from "@/features/settings/settings";
import { Segments } from "@/features/usage/Segments";
import { useStrings } from "@/i18n";
import type { HarnessId, ReviewCheck } from "@/kernel";
import { digits, globsIn, Row } from "./parts";
import { reviewStrings } from "./reviewStrings";

const WHENS = ["off", "always", "risk"] as const;
const DEFAULT_SECONDS = 900;
const DEFAULT_MODULES = 3;

export interface ReviewDraft {
  when: (typeof WHENS)[number];
  harness: HarnessId | null;
  model: string;
  timeout: number;
  /** With none, the usual ones. */
  paths: string | null;
  modules: string;
}

export const reviewDraftOf = (check: ReviewCheck | null): ReviewDraft => ({
  when: check ? (check.risk ? "risk" : "always") : "off",
  harness: check?.harness ?? null,
  model: check?.model ?? "",
  timeout: check?.timeout ?? DEFAULT_SECONDS,
  paths: check?.risk?.paths?.join(", ") ?? null,
  modules: String(check?.risk?.modules ?? DEFAULT_MODULES),
});

export function reviewCheckOf({ when, harness, model, timeout, paths, modules }: ReviewDraft): ReviewCheck | null {
  if (when === "off") return null;
  const risk = when === "risk" ? { paths: paths === null ? null : globsIn(paths), modules: Number(modules) } : null;
  return { harness, model: model.trim() || null, timeout, risk };
}

interface ReviewFieldsProps {
  kind: "review" | "plan";
  draft: ReviewDraft;
  onChange(draft: ReviewDraft): void;
  onEnter(): void;
}

export function ReviewFields({ kind, draft, onChange, onEnter }: ReviewFieldsProps) {
  const t = useStrings(reviewStrings);
  const collaborates = useSettings((settings) => settings.collaboration.enabled);
  const able = useHarnesses().data?.filter(
    ({ installed, capabilities }) => installed && capabilities.access.includes("read-only"),
  );
  const harnesses = [
    { value: null, label: t.roleDefault },
    ...(able ?? []).map(({ id, name }) => ({ value: id, label: name })),
  ];
  const title = t.titles[kind];
  const change = (part: Partial<ReviewDraft>) => onChange({ ...draft, ...part });

  return (
    <div className="py-2">
      <div className="flex items-center justify-between gap-3 text-caption">
        <div>
          <p>{title}</p>
          <p className="text-faint text-small">{t.about[kind]}</p>
        </div>
        <Segments
          label={title}
          choices={WHENS.map((value) => ({ value, label: t.whens[value] }))}
          value={draft.when}
          onChange={(when) => change({ when })}
        />
      </div>
      {draft.when !== "off" && (
        <Row label={t.reviewer}>
          <div className="flex gap-3">
            <Select<HarnessId | null>
              label={t.of(title, t.reviewer)}
              choices={harnesses}
              value={draft.harness}
              onChange={(harness) => change({ harness, model: "" })}
            />
            <Field
              aria-label={t.of(title, t.model)}
              placeholder={t.defaultModel}
              className="w-36 text-caption"
              value={draft.model}
              onChange={(model) => change({ model })}
              onEnter={onEnter}
            />
          </div>
        </Row>
      )}
      {draft.when === "risk" && (
        <>
          <Row label={t.paths}>
            <Field
              aria-label={t.of(title, t.paths)}
              placeholder={draft.paths === null ? t.usualPaths : undefined}
              className="w-87 text-caption"
              value={draft.paths ?? ""}
              onChange={(paths) => change({ paths: paths || null })}
              onEnter={onEnter}
            />
          </Row>
          <Row label={t.modules}>
            <Field
              aria-label={t.of(title, t.modules)}
              inputMode="numeric"
              className="w-18 text-right tabular-nums"
              value={draft.modules}
              onChange={(text) => change({ modules: digits(text) })}
              onEnter={onEnter}
            />
          </Row>
        </>
      )}
      {draft.when !== "off" && !collaborates && <p className="text-caption text-warning">{t.collaborationOff}</p>}
    </div>
  );
}
