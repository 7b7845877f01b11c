import { Lab } from "../../journeys/support/programs";

/** Gives the work a fresh lab with this harness in it. */
export async function inLab<T>(harness: string, work: (lab: Lab) => Promise<T>): Promise<T> {
  const lab = await Lab.open([harness]);
  try {
    return await work(lab);
  } finally {
    await lab.close();
  }
}
