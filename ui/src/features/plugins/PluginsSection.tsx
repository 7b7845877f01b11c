import { useState } from "react";
import { Button } from "@/components/Button";
import { Field } from "@/components/Field";
import { ErrorNote, Loading } from "@/components/Status";
import { toast, toastError } from "@/components/Toasts";
import { Card, Empty, Part } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { host } from "@/kernel";
import { ApprovalDialog } from "./ApprovalDialog";
import { usePluginChange } from "./changing";
import { PluginRow } from "./PluginRow";
import { usePlugins } from "./queries";
import { strings } from "./strings";

export function PluginsSection() {
  const t = useStrings(strings);
  const { data, error, refetch } = usePlugins();
  const [reviewed, setReviewed] = useState<string | null>(null);
  const reviewing = data?.find(({ name }) => name === reviewed);
  return (
    <>
      <Part title={t.installed}>
        <Card>
          {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
          {!data && !error && <Loading className="p-4" />}
          {data?.length === 0 && <Empty>{t.noneYet}</Empty>}
          {data && data.length > 0 && (
            <ul className="divide-y">
              {data.map((plugin) => (
                <PluginRow key={plugin.name} plugin={plugin} onReview={() => setReviewed(plugin.name)} />
              ))}
            </ul>
          )}
        </Card>
      </Part>
      <AddPlugin onNeedsApproval={setReviewed} />
      {reviewing && <ApprovalDialog plugin={reviewing} onClose={() => setReviewed(null)} />}
    </>
  );
}

function AddPlugin({ onNeedsApproval }: { onNeedsApproval(name: string): void }) {
  const t = useStrings(strings);
  const [path, setPath] = useState("");
  const { mutate, error, isPending, reset } = usePluginChange();
  const exists = error?.code === "exists";

  function add(from: string, replace = false) {
    if (isPending || !from.trim()) return;
    mutate(
      { type: "add", path: from, replace },
      {
        onSuccess(plugin) {
          setPath("");
          if (plugin?.state === "needs_approval") onNeedsApproval(plugin.name);
          else if (plugin) toast({ text: t.updated(plugin.name, plugin.version) });
        },
      },
    );
  }
  async function pick() {
    const picked = await host.pickFolder();
    if (!picked) return;
    setPath(picked);
    add(picked);
  }

  return (
    <Part title={t.addHeading} help={t.addHelp}>
      <Card>
        <div className="flex flex-wrap items-center gap-2 px-4 py-3">
          <Field
            aria-label={t.folder}
            placeholder={t.folder}
            className="flex-1"
            value={path}
            onChange={(typed) => {
              setPath(typed);
              if (error) reset();
            }}
            onEnter={() => add(path)}
          />
          {host.desktop && <Button onClick={() => pick().catch(toastError)}>{t.choose}</Button>}
          <Button variant="primary" disabled={isPending || !path.trim()} onClick={() => add(path)}>
            {t.add}
          </Button>
        </div>
        {exists && (
          <div role="alert" className="flex items-center gap-4 px-4 py-3 text-caption">
            <p className="flex-1">{t.exists}</p>
            <Button onClick={() => add(path, true)}>{t.update}</Button>
          </div>
        )}
        {error && !exists && <ErrorNote error={error} className="px-4 py-3" />}
      </Card>
    </Part>
  );
}
