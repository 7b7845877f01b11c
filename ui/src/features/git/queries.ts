import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { toast, toastError } from "@/components/Toasts";
import { withTrust } from "@/features/projects/trust";
import { useStrings } from "@/i18n";
import { commands, externalUrl, type GitAction, type GitOutcome, host, type SessionId } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { strings } from "./strings";

/** Git is also used outside Reins, so what was read is never taken to be fresh. */
export const statusQuery = (cwd: string, session: SessionId | null) => ({
  queryKey: ["files", cwd, "git", session],
  queryFn: () => commands.gitStatus(cwd, session),
  staleTime: 0,
});

/** Carries out an action and says how it went. Its error is the caller's to show, for as long as that is shown. */
export function useGitRun(session: SessionId, cwd: string, onDone?: () => void) {
  const t = useStrings(strings);
  const shown = useRef(true);
  useEffect(() => {
    shown.current = true;
    return () => {
      shown.current = false;
    };
  }, []);
  return useMutation({
    mutationFn: (action: GitAction) => commands.gitRun(session, action),
    onSuccess(outcome) {
      onDone?.();
      // Not waited for: a question about trust comes only once the dialog has closed.
      announce(outcome, session, cwd, t).catch(toastError);
    },
    onError: (error) => shown.current || toastError(error),
    // A merge changes the project's files too.
    onSettled: () => void queryClient.invalidateQueries({ queryKey: ["files"] }),
  });
}

async function announce(outcome: GitOutcome, session: SessionId, cwd: string, t: typeof strings.en) {
  const left = "uncommitted" in outcome && outcome.uncommitted ? ` ${t.leftOut(outcome.uncommitted)}` : "";
  switch (outcome.status) {
    case "nothing_to_do":
      return toast({ text: t.nothingToDo });
    case "committed":
      return toast({ text: t.committed(outcome.commit.slice(0, 7)) });
    case "merged":
      return toast({ text: t.merged(outcome.base) + left });
    case "updated":
      return toast({ text: t.updated(outcome.base) });
    case "pushed":
      return toast({ text: t.pushed(`${outcome.remote}/${outcome.branch}`) + left });
    case "pull_request": {
      const url = externalUrl(outcome.url);
      const action = url ? { label: t.view, run: () => host.openUrl(url).catch(toastError) } : undefined;
      return toast({ text: t.opened + left, action });
    }
    case "conflicted": {
      const prompt = { text: outcome.prompt, images: [], pastes: [], chips: [] };
      return (await withTrust(cwd, () => commands.sessionSend(session, prompt))) && toast({ text: t.handedOver });
    }
  }
}
