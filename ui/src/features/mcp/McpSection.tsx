import { useState } from "react";
import { Button } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { Card, Empty, Group, Row } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { ImportDialog } from "./ImportDialog";
import { useServers } from "./queries";
import { ServerDialog } from "./ServerDialog";
import { ServerRow } from "./ServerRow";
import { strings } from "./strings";

export function McpSection() {
  const t = useStrings(strings);
  const { data, error, refetch } = useServers();
  const [dialog, setDialog] = useState<"add" | "import" | "paste" | null>(null);
  const close = () => setDialog(null);
  const opens = (which: NonNullable<typeof dialog>) => (label: string) => (
    <Button aria-label={label} onClick={() => setDialog(which)}>
      {t.buttons[which]}
    </Button>
  );
  return (
    <>
      <p className="-mt-4 text-caption text-soft">{t.explanation}</p>
      <Group id="mcp_servers">
        <Card>
          {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
          {!data && !error && <Loading className="p-4" />}
          {data?.servers.length === 0 && <Empty>{t.noneYet}</Empty>}
          {data && data.servers.length > 0 && (
            <ul className="divide-y">
              {data.servers.map((info) => (
                <ServerRow key={info.name} info={info} projects={data.projects} />
              ))}
            </ul>
          )}
        </Card>
      </Group>
      <Card>
        <Row id="mcp_add">{opens("add")}</Row>
        <Row id="mcp_import">{opens("import")}</Row>
        <Row id="mcp_paste">{opens("paste")}</Row>
      </Card>
      {dialog === "add" && <ServerDialog onClose={close} />}
      {(dialog === "import" || dialog === "paste") && <ImportDialog pasting={dialog === "paste"} onClose={close} />}
    </>
  );
}
