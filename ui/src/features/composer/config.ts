import type { Access, HarnessInfo, SessionConfig } from "@/kernel";

/** A harness's own defaults. The access level is kept where it can enforce it, and otherwise is the safest near it. */
export function defaultConfig({ id, capabilities }: HarnessInfo, wanted: Access = "ask"): SessionConfig {
  const candidates: Access[] = [wanted, "ask", "read-only"];
  // If only wider levels remain, none is chosen for the user: the kernel refuses this one, and says why.
  const access = candidates.find((level) => capabilities.access.includes(level)) ?? wanted;
  return { harness: id, model: null, effort: null, access, plan: false };
}
