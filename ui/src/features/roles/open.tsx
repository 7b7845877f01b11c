import { toastError } from "@/components/Toasts";
import { leadOf } from "@/features/delegation/lead";
import { commands, type SessionId } from "@/kernel";

/** Builds a session's team, or adds to it. */
export async function openTeamDialog(lead: SessionId) {
  try {
    const [{ buildTeam }, { session }] = await Promise.all([
      import("./TeamDialog"),
      commands.sessionPage(lead, null, 0),
    ]);
    await buildTeam(leadOf(session));
  } catch (error) {
    toastError(error);
  }
}
