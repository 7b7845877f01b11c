import { getSettings } from "@/features/settings/settings";
import type { Access, HarnessInfo, SessionConfig, Settings } from "@/kernel";

/** A harness's defaults, from the settings. The access level is kept where it can enforce it, and otherwise is the safest near it. */
export function defaultConfig(
  { id, capabilities, accounts }: HarnessInfo,
  wanted: Access,
  settings = getSettings(),
): SessionConfig {
  const level = wanted === "full" ? insteadOfFull(id, capabilities.hazard !== null, settings) : wanted;
  const candidates: Access[] = [level, "ask", "read-only"];
  // If only wider levels remain, none is chosen for the user: the composer says why, and leaves the choice to them.
  const access = candidates.find((level) => capabilities.access.includes(level)) ?? level;
  const { account: named, model = null, effort = null } = settings.harness[id] ?? {};
  const account = accounts?.find(({ name }) => name === named)?.name ?? null;
  return { harness: id, account, model, effort, access, plan: false };
}

/** Full access is given to one harness, and does not pass to the next. A default covers a hazard only if it names the harness too. */
function insteadOfFull(id: string, hazardous: boolean, { defaults }: Settings): Access {
  return defaults.access === "full" && hazardous && defaults.harness !== id ? "ask" : defaults.access;
}

/** What a new session starts with, if any harness is installed. */
export function startingConfig(installed: HarnessInfo[], settings: Settings): SessionConfig | null {
  const harness = installed.find(({ id }) => id === settings.defaults.harness) ?? installed[0];
  return harness ? defaultConfig(harness, settings.defaults.access, settings) : null;
}
