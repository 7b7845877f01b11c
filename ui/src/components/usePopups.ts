import { afterLaunch } from "@/lib/launch";

const useModule = afterLaunch(() => import("./popups"));

/** Base UI would be a third of the first bundle, and nothing floats in the first frame. */
export const usePopups = (): Partial<typeof import("./popups")> => useModule().module ?? {};
