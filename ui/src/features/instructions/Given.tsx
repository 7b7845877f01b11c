import { useQuery } from "@tanstack/react-query";
import { CopyButton } from "@/components/Copy";
import { Dialog } from "@/components/Dialog";
import { ErrorNote, Loading } from "@/components/Status";
import { useHarnessName } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import { commands, type GivenInstructions, type SessionId } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { strings } from "./strings";

export const showGiven = (session: SessionId) => showDialog((close) => <Given session={session} close={close} />);

function Given({ session, close }: { session: SessionId; close(): void }) {
  const t = useStrings(strings);
  const given = useQuery({
    queryKey: ["instructions", session],
    queryFn: () => commands.sessionInstructions(session),
    gcTime: 0,
  });
  return (
    <Dialog working title={t.title} description={t.description} onClose={() => close()}>
      {given.isPending && <Loading />}
      {given.error && <ErrorNote error={given.error} onRetry={given.refetch} />}
      {given.data?.length === 0 && <p className="text-soft">{t.none}</p>}
      {given.data?.map((one) => (
        <OfThread key={`${one.harness} ${one.thread}`} given={one} />
      ))}
    </Dialog>
  );
}

function OfThread({ given: { harness, turn, route, text } }: { given: GivenInstructions }) {
  const t = useStrings(strings);
  const name = useHarnessName(harness);
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex items-center gap-2">
        <h3 className="font-medium">{name}</h3>
        <span className="flex-1 text-caption text-soft">
          {t.turn(turn)} · {t.routes[route]}
        </span>
        {text && <CopyButton text={text} />}
      </div>
      {text ? (
        <pre className="select-text whitespace-pre-wrap rounded-md bg-hover p-3 font-mono text-small wrap-anywhere">
          {text}
        </pre>
      ) : (
        <p className="text-soft">{t.empty}</p>
      )}
    </div>
  );
}
