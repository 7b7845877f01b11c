import { askFirst } from "@/components/confirm";
import { useLocale } from "@/i18n";
import type { ReinsError, SkinEntry } from "@/kernel";
import { nameOf } from "../names";
import { strings } from "./strings";

const words = () => strings[useLocale.getState()];

export const askToReplace = (clash: ReinsError) =>
  askFirst(words().replaceTitle, words().replaceHelp, words().replace, clash.message);

export function askToRemove({ skin, source }: SkinEntry) {
  const t = words();
  const title = t.removeTitle(nameOf(skin.manifest, useLocale.getState()));
  return askFirst(title, source.type === "local" ? t.removeLocal : t.removeOffered, t.remove);
}
