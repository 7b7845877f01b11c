import { Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { Card, Empty, Part } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { BotDialog } from "./BotDialog";
import { BotRow } from "./BotRow";
import { useBots } from "./queries";
import { strings } from "./strings";

export function BotsSection() {
  const t = useStrings(strings);
  const { data, error, refetch } = useBots();
  const [adding, setAdding] = useState(false);
  return (
    <Part
      title={t.yours}
      help={t.whereTheyRun}
      control={
        <Button variant="primary" onClick={() => setAdding(true)}>
          <Plus />
          {t.add}
        </Button>
      }
    >
      <Card>
        {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
        {!data && !error && <Loading className="p-4" />}
        {data?.length === 0 && <Empty>{t.noneYet}</Empty>}
        {data && data.length > 0 && (
          <ul className="divide-y">
            {data.map((bot) => (
              <BotRow key={bot.name} bot={bot} />
            ))}
          </ul>
        )}
      </Card>
      {adding && <BotDialog onClose={() => setAdding(false)} />}
    </Part>
  );
}
