// The parts of this feature that the workbench shows. Each loads when first drawn, so launching never waits for one.

import { lazy } from "react";

export const AccountPicker = lazy(async () => ({ default: (await import("./AccountPicker")).AccountPicker }));
export const FirstRun = lazy(async () => ({ default: (await import("./FirstRun")).FirstRun }));
export const HazardNote = lazy(async () => ({ default: (await import("./HazardNote")).HazardNote }));
