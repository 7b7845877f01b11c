import type { Role } from "@/kernel";
import type { strings } from "./strings";

type Words = typeof strings.en;

const lookUp = (table: Record<string, string>, name: string) => new Map(Object.entries(table)).get(name);

export const titleOf = (name: string, t: Words) => lookUp(t.names, name) ?? name;

/** In the user's language, unless they wrote it themselves. */
export const descriptionOf = (name: string, role: Role | undefined, t: Words) =>
  role?.path ? role.description : (lookUp(t.about, name) ?? "");
