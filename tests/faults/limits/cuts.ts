import { BROWSER } from "./cuts/browser";
import { FILES } from "./cuts/files";
import { MCP_RESULTS } from "./cuts/mcpResults";
import { PACKETS } from "./cuts/packets";
import { SESSIONS } from "./cuts/sessions";
import { STORAGE } from "./cuts/storage";
import { TEAMS } from "./cuts/teams";
import { TRAJECTORY } from "./cuts/trajectory";
import { WINDOW } from "./cuts/window";
import type { Cuts } from "./limit";

export const CUTS: Record<string, Cuts> = {
  browser: BROWSER,
  files: FILES,
  mcpResults: MCP_RESULTS,
  packets: PACKETS,
  sessions: SESSIONS,
  storage: STORAGE,
  teams: TEAMS,
  trajectory: TRAJECTORY,
  window: WINDOW,
};
