import { expect, test } from "vitest";
import { getSettings } from "@/features/settings/settings";
import type { Access, Defaults, HarnessInfo } from "@/kernel";
import { defaultConfig } from "./config";

const asks = { id: "asks", capabilities: { access: ["ask", "edits", "full"], hazard: null } } as HarnessInfo;
const wild = { id: "wild", capabilities: { access: ["full"], hazard: "acts_unasked" } } as HarnessInfo;

test.each<[string, HarnessInfo, Access, Defaults, Access]>([
  ["a lesser level is kept", asks, "edits", { harness: null, access: "ask" }, "edits"],
  ["full access does not pass to another harness", asks, "full", { harness: null, access: "ask" }, "ask"],
  ["full access as the default does", asks, "full", { harness: null, access: "full" }, "full"],
  ["a hazard never raises the level", wild, "ask", { harness: "wild", access: "ask" }, "ask"],
  ["a hazard does not take a general default", wild, "full", { harness: null, access: "full" }, "ask"],
  ["a hazard takes a default that names it", wild, "full", { harness: "wild", access: "full" }, "full"],
])("%s", (_, harness, wanted, defaults, access) => {
  expect(defaultConfig(harness, wanted, { ...getSettings(), defaults }).access).toBe(access);
});
