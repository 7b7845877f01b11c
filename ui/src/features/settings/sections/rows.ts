import type { SectionId } from "../page";
import type { strings } from "./strings";

export type RowId = keyof typeof strings.en.rows;

/** Where the search finds each row. Those of the shortcuts come from the actions. */
export const ROWS: Record<SectionId, RowId[]> = {
  appearance: ["theme", "text_size", "language"],
  skins: ["skin", "skin_make", "skin_catalogs"],
  general: ["finished", "asks", "keep_awake", "editor", "chat_sites", "import"],
  shortcuts: [],
  defaults: ["harness", "access", "models"],
  harnesses: ["installed", "available", "agent"],
  permissions: ["rules_deny", "rules_ask", "rules_allow"],
  providers: ["providers", "role_main", "role_small", "provider_add"],
  collaboration: ["collaboration", "teams", "team_roles", "gate_roles"],
  skills: ["skill_add", "skill_list"],
  mcp: ["mcp_servers", "mcp_add", "mcp_import", "mcp_paste"],
  memory: [
    "memory_mode",
    "memory_pause",
    "memory_model",
    "memory_inbox",
    "memory_project",
    "memory_profile",
    "memory_notes",
    "memory_upkeep",
  ],
  rules: ["personal_rules", "default_rules", "rule_documents", "rule_route"],
  repositories: ["repository_discovery", "repository_list", "repository_relations"],
  usage: [],
  storage: ["bin", "snapshots", "compact", "sweep", "integrity", "backups", "automatic_backups"],
  proxy: ["proxy_url", "password_env", "no_proxy"],
  diagnostics: ["version", "home", "file", "bundle"],
  workflows: [],
  schedules: [],
  hooks: [],
  plugins: [],
  browser: [],
  bots: [],
};
