import { queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useLocale } from "@/i18n";
import { commands, type ReinsError, type SessionId, type WorkflowRun, watch } from "@/kernel";
import { inChinese } from "./shipped";

export const listing = (cwd: string | null) =>
  queryOptions({ queryKey: ["workflows", "list", cwd], queryFn: () => commands.workflowList(cwd) });

/** The files are edited elsewhere, so they are read again whenever the user comes back. */
export const useWorkflows = (cwd: string | null) =>
  useQuery({
    ...listing(cwd),
    select: useLocale() === "zh" ? inChinese : undefined,
    refetchOnMount: "always",
    refetchOnWindowFocus: "always",
  });

export const useRuns = (cwd: string | null) =>
  useQuery({
    queryKey: ["workflows", "runs", cwd],
    queryFn: () => commands.workflowRuns(cwd),
    refetchOnMount: "always",
  });

/** A run, kept up to date. After an error it is tried again until it can be followed. */
export function useRun(session: SessionId) {
  const [run, setRun] = useState<WorkflowRun | null>(null);
  const [error, setError] = useState<ReinsError | null>(null);
  useEffect(
    () => watch<WorkflowRun>((channel) => commands.workflowWatch(session, channel), setRun, setError),
    [session],
  );
  return { run, error };
}
