import { useQuery } from "@tanstack/react-query";
import { type BotAction, commands } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

/** A bot connects, and people pair, in whichever process runs it, and neither is news for the whole home. */
export const useBots = () =>
  useQuery({
    queryKey: ["bots"],
    queryFn: commands.botList,
    refetchOnMount: "always",
    refetchInterval: ({ state }) => (state.data?.length ? 1000 : false),
  });

export async function changeBot(name: string, action: BotAction) {
  const code = await commands.botChange(name, action);
  await queryClient.invalidateQueries({ queryKey: ["bots"] });
  return code;
}
