import { Refusal, type Rig } from "../support/rig";

export const KB = 1024;
export const MB = KB * KB;

export const CAPS = ["prlimit", `--data=${1024 * MB}`, "--cpu=60", "--core=0"];

/** Uses Reins with something of this size. It throws a `Refusal` if that was refused, or left out with a reason. */
export type Attempt = (rig: Rig, size: number) => Promise<unknown>;

/** What, the most that may be given, a size far past it, words of the refusal, and how to try a size. */
export type Limit = [what: string, most: number, far: number | null, says: RegExp, attempt: Attempt];

/** By the page of `docs/` that states them. */
export type Limits = Record<string, Limit[]>;

/** Limits at which nothing is refused: what is past them is cut, or left out. */
export type Cuts = Record<string, (rig: Rig) => Promise<void>>;

/** Far past any limit on a file's size. */
export const HUGE = 50_000 * MB;

export const text = (length: number) =>
  "word "
    .repeat(length / 5 + 1)
    .slice(0, length - 1)
    .concat(".");

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

export function refuseIf(problem: unknown) {
  if (problem) throw new Refusal({ message: typeof problem === "string" ? problem : JSON.stringify(problem) });
}

/** Gives each rig one of something, made when it is first needed. */
export function once<T>(make: (rig: Rig) => Promise<T>) {
  const made = new WeakMap<Rig, Promise<T>>();
  return (rig: Rig) => made.get(rig) ?? (made.set(rig, make(rig)).get(rig) as Promise<T>);
}

/** For things that are added one at a time, and so cannot get far past their limit. */
export function upTo(add: Attempt): Attempt {
  const counts = new WeakMap<Rig, number>();
  return async (rig, size) => {
    for (let count = counts.get(rig) ?? 0; count < size; count++) {
      await add(rig, count);
      counts.set(rig, count + 1);
    }
  };
}

export const theSession = once((rig) => rig.session());
