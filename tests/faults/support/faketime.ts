import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

export const findFaketime = () =>
  ["", ...readdirSync("/usr/lib")]
    .map((folder) => join("/usr/lib", folder, "faketime/libfaketimeMT.so.1"))
    .find((path) => existsSync(path));
