import { commands, type ReviewFile, type ReviewScope, type ReviewUpdate, type SessionId, watch } from "@/kernel";

export interface ReviewTarget {
  cwd: string;
  session: SessionId | null;
  scope: ReviewScope;
}

export interface Review {
  /** What a branch is compared with. */
  base: string | null;
  /** What a merge would also take, from outside the project's folder. */
  outside: string[];
  files: ReviewFile[];
}

/** `onPart` is given what has come so far, after each batch of files. */
export function readReview(
  { cwd, session, scope }: ReviewTarget,
  signal?: AbortSignal,
  onPart?: (review: Review) => void,
): Promise<Review> {
  return new Promise((resolve, reject) => {
    let review: Review = { base: null, outside: [], files: [] };
    function fail(error: unknown) {
      stop();
      reject(error);
    }
    function hear(update: ReviewUpdate) {
      if (update.type === "begun") review = { base: update.base, outside: update.outside, files: [] };
      else if (update.type === "failed") fail(update.error);
      else if (update.type === "files") {
        review = { ...review, files: review.files.concat(update.files) };
        onPart?.(review);
      } else {
        stop();
        resolve(review);
      }
    }
    const stop = watch<ReviewUpdate>(
      (channel) => commands.reviewOpen(cwd, session, scope, channel),
      hear,
      // Later, since `watch` sets its timer for another try after it has told of the failure.
      (error) => error && queueMicrotask(() => fail(error)),
    );
    signal?.addEventListener("abort", () => fail(signal.reason));
  });
}
