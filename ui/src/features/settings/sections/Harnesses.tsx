import { useEffect, useState } from "react";
import { ErrorNote, Loading } from "@/components/Status";
import { useHarnesses } from "@/features/harnesses/queries";
import { AddAgent } from "@/features/setup/AddAgent";
import { HarnessRow } from "@/features/setup/HarnessRow";
import { LookAgain } from "@/features/setup/LookAgain";
import { rowOf } from "@/features/setup/places";
import { strings } from "@/features/setup/strings";
import { useStrings } from "@/i18n";
import type { HarnessInfo } from "@/kernel";
import { useSettingsPage } from "../page";
import { Card, Empty, Group } from "./Row";

export function Harnesses() {
  const t = useStrings(strings);
  const { data, error, refetch } = useHarnesses();
  const sought = useSettingsPage((page) => page.sought);
  // Here, so that a row stays open as it moves from one list to the other.
  const [opened, setOpened] = useState(sought ? [sought.row] : []);
  useEffect(() => void (sought && setOpened((rows) => [...rows, sought.row])), [sought]);
  const setOpen = (row: string, open: boolean) =>
    setOpened(open ? [...opened, row] : opened.filter((other) => other !== row));

  const list = (harnesses: HarnessInfo[]) => (
    <ul className="divide-y">
      {harnesses.map((harness) => (
        <HarnessRow
          key={harness.id}
          harness={harness}
          open={opened.includes(rowOf(harness.id))}
          onOpen={(open) => setOpen(rowOf(harness.id), open)}
        />
      ))}
    </ul>
  );
  const installed = data?.filter((harness) => harness.installed) ?? [];
  const others = data?.filter((harness) => !harness.installed) ?? [];
  return (
    <>
      <div className="-mt-5 flex items-center justify-between gap-4">
        <p className="text-caption text-soft">{t.explanation}</p>
        <LookAgain />
      </div>
      <Group id="installed">
        <Card>
          {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
          {!data && !error && <Loading label={t.looking} className="p-4" />}
          {data && (installed.length > 0 ? list(installed) : <Empty>{t.noneInstalled}</Empty>)}
        </Card>
      </Group>
      {others.length > 0 && (
        <Group id="available">
          <Card>{list(others)}</Card>
        </Group>
      )}
      <Group id="agent">
        <AddAgent />
      </Group>
    </>
  );
}
