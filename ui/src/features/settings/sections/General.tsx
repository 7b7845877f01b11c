import { useStrings } from "@/i18n";
import { host } from "@/kernel";
import { changeSetting, saveSetting, useSettings } from "../settings";
import { Switch, TextSetting } from "./controls";
import { Card, Row } from "./Row";
import { strings } from "./strings";

export function General() {
  const t = useStrings(strings);
  const { editor, keep_awake } = useSettings((settings) => settings);
  return (
    <Card>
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
      <Row id="keep_awake">
        {(label) => <Switch label={label} on={keep_awake} onChange={(on) => changeSetting("keep_awake", on)} />}
      </Row>
    </Card>
  );
}

export function Notifications() {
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
