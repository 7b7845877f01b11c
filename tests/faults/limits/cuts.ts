import { AGENT } from "./cuts/agent";
import { AUTOMATION } from "./cuts/automation";
import { BOTS } from "./cuts/bots";
import { BROWSER } from "./cuts/browser";
import { EXTENSIONS } from "./cuts/extensions";
import { FILES } from "./cuts/files";
import { LIBRARY } from "./cuts/library";
import { MCP } from "./cuts/mcp";
import { MCP_RESULTS } from "./cuts/mcpResults";
import { MEMORY } from "./cuts/memory";
import { PACKETS } from "./cuts/packets";
import { PROVIDERS } from "./cuts/providers";
import { SESSIONS } from "./cuts/sessions";
import { STORAGE } from "./cuts/storage";
import { TEAMS } from "./cuts/teams";
import { TRAJECTORY } from "./cuts/trajectory";
import { WINDOW } from "./cuts/window";
import type { Cuts } from "./limit";

export const CUTS: Record<string, Cuts> = {
  agent: AGENT,
  automation: AUTOMATION,
  bots: BOTS,
  browser: BROWSER,
  extensions: EXTENSIONS,
  files: FILES,
  library: LIBRARY,
  mcp: MCP,
  mcpResults: MCP_RESULTS,
  memory: MEMORY,
  packets: PACKETS,
  providers: PROVIDERS,
  sessions: SESSIONS,
  storage: STORAGE,
  teams: TEAMS,
  trajectory: TRAJECTORY,
  window: WINDOW,
};
