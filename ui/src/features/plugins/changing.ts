import { useMutation } from "@tanstack/react-query";
import { commands, type PluginAction } from "@/kernel";
import { refreshPlugins } from "./queries";

/** The list is read again after a refusal too, which often means that it was out of date. */
export const changePlugin = (action: PluginAction) => commands.pluginChange(action).finally(refreshPlugins);

export const usePluginChange = () => useMutation({ mutationFn: changePlugin });
