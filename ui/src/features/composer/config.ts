import { getSettings } from "@/features/settings/settings";
import type { Access, HarnessInfo, SessionConfig, Settings } from "@/kernel";

/** A harness's defaults, from the settings. The access level is kept where it can enforce it, and otherwise is the safest near it. */
export function defaultConfig(
  { id, capabilities }: HarnessInfo,
  wanted: Access,
  settings = getSettings(),
): SessionConfig {
  const candidates: Access[] = [wanted, "ask", "read-only"];
  // If only wider levels remain, none is chosen for the user: the kernel refuses this one, and says why.
  const access = candidates.find((level) => capabilities.access.includes(level)) ?? wanted;
  const { model = null, effort = null } = settings.harness[id] ?? {};
  return { harness: id, model, effort, access, plan: false };
}

/** What a new session starts with, if any harness is installed. */
export function startingConfig(installed: HarnessInfo[], settings: Settings): SessionConfig | null {
  const harness = installed.find(({ id }) => id === settings.defaults.harness) ?? installed[0];
  return harness ? defaultConfig(harness, settings.defaults.access, settings) : null;
}
