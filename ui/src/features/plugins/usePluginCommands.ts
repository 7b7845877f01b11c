import { useMutation } from "@tanstack/react-query";
import { lazy } from "react";
import { clearSent, type DraftKey, EMPTY } from "@/features/composer/drafts";
import type { OwnCommand } from "@/features/composer/ownCommands";
import { commands, type Prompt, type SessionId } from "@/kernel";
import { usePlugins } from "./queries";

export const CommandResult = lazy(() => import("./CommandResult"));

export type CommandCall = ReturnType<typeof usePluginCommands>["call"];

/** The slash commands of enabled plugins. Nothing is asked of the kernel until a draft begins with a slash. */
export function usePluginCommands(draft: DraftKey, text: string, cwd: string | null, session: SessionId | null) {
  const { data = [] } = usePlugins(text.startsWith("/"));
  const known = data.flatMap((plugin) => (plugin.state === "enabled" ? plugin.commands : []));
  const call = useMutation({
    async mutationFn({ line }: { line: Prompt; draft: DraftKey }) {
      const [, name = "", words = ""] = /^\/(\S+)(.*)$/s.exec(line.text) ?? [];
      const reply = await commands.pluginRun({ name, arguments: words, cwd, session });
      // Only now, so that a failure loses no words.
      clearSent(draft, { ...line, images: [], pastes: [] });
      return reply;
    },
  });
  // A composer can go on to show another session.
  const isShown = call.variables?.draft === draft;
  const run = (line: Prompt) => (isShown && call.isPending) || call.mutate({ line, draft });
  const own = known.map(({ name, description, argument_hint }): OwnCommand => {
    return argument_hint
      ? { name, description, argument_hint }
      : { name, description, run: () => run({ ...EMPTY, text: `/${name}` }) };
  });
  const typed = known.length > 0 && /^\/(\S+)/.exec(text)?.[1]?.toLowerCase();
  return { own, call, run, isShown, isTyped: known.some(({ name }) => name === typed) };
}
