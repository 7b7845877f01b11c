import { useStrings } from "@/i18n";
import { saveSetting, useSettings } from "../settings";
import { TextSetting } from "./controls";
import { Problems, useProblems } from "./Problems";
import { Card, Row } from "./Row";
import { strings } from "./strings";

const FIELDS = [
  { row: "proxy_url", key: "url", example: "http://proxy.example:8080" },
  { row: "password_env", key: "password_env", example: "PROXY_PASSWORD" },
  { row: "no_proxy", key: "no_proxy", example: "git.example, .internal" },
] as const;

export function ProxySection() {
  const t = useStrings(strings);
  const proxy = useSettings((settings) => settings.proxy);
  const warnings = useProblems().warnings.filter(({ message }) => message.startsWith("`proxy."));
  return (
    <>
      <p className="-mt-4 text-caption text-soft">{t.proxyNote}</p>
      <Card>
        {FIELDS.map(({ row, key, example }) => (
          <Row key={row} id={row}>
            {(label) => (
              <TextSetting
                label={label}
                value={proxy[key]}
                placeholder={example}
                save={(value) => saveSetting("proxy", key, value)}
              />
            )}
          </Row>
        ))}
      </Card>
      <Problems mistakes={[]} warnings={warnings} />
    </>
  );
}
