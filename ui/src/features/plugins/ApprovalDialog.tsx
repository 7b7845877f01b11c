import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorNote } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands, type PluginInfo } from "@/kernel";
import { usePluginChange } from "./changing";
import { Additions, Permissions } from "./Details";
import { strings } from "./strings";

export function ApprovalDialog({ plugin: latest, onClose }: { plugin: PluginInfo; onClose(): void }) {
  const t = useStrings(strings);
  // What is approved must be what was read, so the list changes only after the kernel has refused it as out of date.
  const [plugin, setPlugin] = useState(latest);
  const { mutate, error, isPending } = usePluginChange();
  async function showLatest() {
    const now = (await commands.pluginList()).find(({ name }) => name === plugin.name);
    if (now) setPlugin(now);
  }

  const { name, permissions } = plugin;
  const reads = permissions.read.length + permissions.write.length > 0 || permissions.sessions !== "none";
  function approve() {
    mutate({ type: "approve", name, permissions }, { onSuccess: onClose, onError: () => showLatest().catch(onClose) });
  }
  return (
    <Dialog
      title={plugin.added ? t.asksMore(name) : t.approveTitle(name)}
      description={t.approveHelp}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t.notNow}</Button>
          <Button variant="primary" disabled={isPending} onClick={approve}>
            {t.approve}
          </Button>
        </>
      }
    >
      <div className="flex flex-col gap-2 rounded-xl border bg-inset px-4 py-3">
        <Permissions plugin={plugin} />
        {reads && permissions.hosts.length > 0 && (
          <p className="flex gap-2 text-caption text-warning">
            <TriangleAlert className="h-lh shrink-0" />
            {t.canSend}
          </p>
        )}
      </div>
      <Additions plugin={plugin} />
      {error && <ErrorNote error={error} />}
    </Dialog>
  );
}
