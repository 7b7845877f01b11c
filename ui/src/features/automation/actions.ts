import { type AutomationId, openSettings } from "@/features/settings/page";
import type { Action } from "@/lib/actions";
import { ICONS } from "./icons";
import { labels } from "./labels";

export const actions = (Object.keys(ICONS) as AutomationId[]).map(
  (section): Action => ({
    id: `automation.${section}`,
    label: (locale) => labels[locale].open(labels[locale].sections[section]),
    icon: ICONS[section],
    run: () => openSettings(section),
  }),
);
