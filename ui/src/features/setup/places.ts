import { openSettings } from "@/features/settings/page";
import type { HarnessId } from "@/kernel";

/** The name of a harness's row on the settings page. */
export const rowOf = (id: HarnessId) => `harness.${id}`;

export const showHarness = (id: HarnessId) => openSettings("harnesses", rowOf(id));
