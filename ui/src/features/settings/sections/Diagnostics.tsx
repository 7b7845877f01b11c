import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, Download } from "lucide-react";
import { Button } from "@/components/Button";
import { ShellCommand } from "@/components/Copy";
import { ErrorNote, Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands, host } from "@/kernel";
import { useSettingsFile } from "../settings";
import { Problems, useProblems } from "./Problems";
import { Card, Row } from "./Row";
import { strings } from "./strings";

const BUNDLE_NAME = "reins-diagnostics.txt";

/** Returns whether it was saved. A browser may be on another machine than the kernel, so it downloads. */
async function saveBundle(): Promise<boolean> {
  if (!host.desktop) {
    host.download(BUNDLE_NAME, await commands.diagnosticsBundle());
    return true;
  }
  const path = await host.pickSavePath(BUNDLE_NAME);
  if (path) await commands.diagnosticsSave(path);
  return path !== null;
}

const Path = ({ path }: { path: string }) => (
  <div className="w-full">
    <ShellCommand command={path} />
  </div>
);

export function Diagnostics() {
  const t = useStrings(strings);
  const about = useQuery({ queryKey: ["about"], queryFn: commands.about });
  const path = useSettingsFile((state) => state.path);
  const problems = useProblems();
  const save = useMutation({ mutationFn: saveBundle });

  return (
    <Card>
      <Row id="version">
        {() => (
          <>
            {about.data && (
              <p className="select-text text-caption text-soft">{`${about.data.version} · ${about.data.system}`}</p>
            )}
            {about.error && <ErrorNote error={about.error} onRetry={about.refetch} className="w-full" />}
          </>
        )}
      </Row>
      <Row id="home">{() => about.data && <Path path={about.data.home} />}</Row>
      <Row id="file">
        {() => (
          <>
            <Path path={path} />
            <Problems {...problems} />
          </>
        )}
      </Row>
      <Row id="bundle">
        {() => (
          <>
            <div className="flex items-center gap-3">
              <p role="status" className="flex items-center gap-1 text-caption text-soft">
                {save.data && <Check className="size-3.5 text-success" />}
                {save.data && t.saved}
              </p>
              <Button className="h-9" onClick={() => save.isPending || save.mutate()}>
                {save.isPending ? <Spinner /> : <Download className="size-3.5" />}
                {t.save}
              </Button>
            </div>
            {save.error && <ErrorNote error={save.error} className="w-full" />}
          </>
        )}
      </Row>
    </Card>
  );
}
