import { ImportButton } from "@/features/import/ImportButton";
import { useStrings } from "@/i18n";
import { host } from "@/kernel";
import { changeSetting, saveSetting, useSettings } from "../settings";
import { Switch, TextSetting } from "./controls";
import { Card, Row } from "./Row";
import { strings } from "./strings";

function saveSites(typed: string | null) {
  const sites = typed?.match(/[^\s,，]+/g);
  return sites ? saveSetting("chat_sites", [...sites]) : saveSetting("chat_sites", null);
}

export function General() {
  const t = useStrings(strings);
  const { editor, chat_sites, keep_awake } = useSettings((settings) => settings);
  return (
    <>
      <Notifications />
      <Card>
        <Row id="keep_awake">
          {(label) => <Switch label={label} on={keep_awake} onChange={(on) => changeSetting("keep_awake", on)} />}
        </Row>
        <Row id="editor">
          {(label) => (
            <TextSetting
              label={label}
              value={editor}
              placeholder={t.automatic}
              save={(editor) => saveSetting("editor", editor)}
            />
          )}
        </Row>
        <Row id="chat_sites">
          {(label) => (
            <TextSetting
              label={label}
              value={chat_sites.join(", ")}
              placeholder="https://chatgpt.com"
              save={saveSites}
            />
          )}
        </Row>
        <Row id="import">{() => <ImportButton className="h-9" />}</Row>
      </Card>
    </>
  );
}

function Notifications() {
  const notifications = useSettings((settings) => settings.notifications);
  function change(id: keyof typeof notifications, on: boolean) {
    changeSetting("notifications", id, on);
    if (on) host.askToNotify();
  }
  return (
    <Card>
      {(["finished", "asks"] as const).map((id) => (
        <Row key={id} id={id}>
          {(label) => <Switch label={label} on={notifications[id]} onChange={(on) => change(id, on)} />}
        </Row>
      ))}
    </Card>
  );
}
