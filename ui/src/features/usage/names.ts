import { useHarnesses } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import type { HarnessId, UsageBy, UsageGroup } from "@/kernel";
import { baseName } from "@/lib/paths";
import { strings } from "./strings";

export interface Names {
  harness(id: HarnessId): string;
  /** `detail` tells apart two groups of one name. */
  group(group: UsageGroup): { name: string; detail: string | null };
  /** In one phrase, for a legend. Null stands for all the smaller ones. */
  series(group: UsageGroup | null): string;
}

export function useNames(by: UsageBy): Names {
  const t = useStrings(strings);
  const harnesses = useHarnesses().data;
  const harness = (id: HarnessId) => harnesses?.find((known) => known.id === id)?.name ?? id;

  function group({ harness: id, name }: UsageGroup) {
    if (id === null) return { name: baseName(name ?? ""), detail: name };
    if (by === "harness") return { name: harness(id), detail: null };
    return { name: name ?? (by === "model" ? t.defaultModel : t.defaultAccount), detail: harness(id) };
  }

  function series(one: UsageGroup | null) {
    if (!one) return t.others;
    const { name, detail } = group(one);
    return one.harness && detail ? `${name} · ${detail}` : name;
  }

  return { harness, group, series };
}
