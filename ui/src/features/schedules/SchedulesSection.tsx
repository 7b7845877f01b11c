import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/Button";
import { ShellCommand } from "@/components/Copy";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { Card, Empty, Part } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { ServiceState } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { listing } from "./queries";
import { ScheduleDialog } from "./ScheduleDialog";
import { ScheduleRow } from "./ScheduleRow";
import { strings } from "./strings";

export function SchedulesSection() {
  const t = useStrings(strings);
  const { data, error, refetch } = useQuery({ ...listing, refetchOnMount: "always" });
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Part
        title={t.yours}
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
          {data?.schedules.length === 0 && <Empty>{t.noneYet}</Empty>}
          {data && data.schedules.length > 0 && (
            <ul className="divide-y">
              {data.schedules.map((schedule) => (
                <ScheduleRow key={schedule.id} schedule={schedule} />
              ))}
            </ul>
          )}
          {data?.problems.map((problem) => (
            <div key={problem} role="alert" className="px-4 py-3 text-caption">
              <p className="text-danger">{t.unreadable}</p>
              <KernelText
                as="p"
                text={problem}
                format={revealHidden}
                className="select-text text-small text-soft wrap-anywhere"
              />
            </div>
          ))}
        </Card>
      </Part>
      {data && <Service state={data.service} />}
      {adding && <ScheduleDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function Service({ state: { installed, running } }: { state: ServiceState }) {
  const t = useStrings(strings).service;
  const works = installed && running;
  return (
    <Part title={t.title} help={t.help}>
      <Card>
        <div className="flex flex-col gap-2 px-4 py-3">
          <p className="flex items-center gap-2">
            {t.name}
            <Badge tone={running ? "waiting" : installed ? "warning" : "plain"}>
              {running ? t.running : installed ? t.stopped : t.absent}
            </Badge>
          </p>
          <p className="text-caption text-soft">{works ? t.uninstall : t.install}</p>
          <ShellCommand command={`reins service ${works ? "uninstall" : "install"}`} />
        </div>
      </Card>
    </Part>
  );
}
