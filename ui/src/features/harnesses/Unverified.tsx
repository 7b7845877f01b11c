import { Badge } from "@/components/Status";
import { Tooltip } from "@/components/Tooltip";
import { useStrings } from "@/i18n";
import { strings } from "./strings";

export function Unverified() {
  const t = useStrings(strings);
  return (
    <Tooltip label={t.unverifiedWhy}>
      <span className="flex">
        <Badge tone="warning">{t.unverified}</Badge>
      </span>
    </Tooltip>
  );
}
