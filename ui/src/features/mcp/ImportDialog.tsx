import { useEffect, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { TextArea } from "@/components/Form";
import { ErrorNote, Loading, Spinner } from "@/components/Status";
import { toast, toastError } from "@/components/Toasts";
import { useOwner } from "@/features/panel/owner";
import { useProjects } from "@/features/projects/queries";
import { askForTrust } from "@/features/projects/trust";
import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import { commands, type McpPreview } from "@/kernel";
import { baseName } from "@/lib/paths";
import { Candidates, canImport } from "./Candidates";
import { refreshServers } from "./queries";
import { strings } from "./strings";

const TYPING_PAUSE = 250;
const EXAMPLE = '{ "mcpServers": { "docs": { "command": "docs-server" } } }';

interface Look {
  text: string | null;
  cwd: string | null;
}

const ask = (look: Look, picks: string[]) => commands.mcpImport({ ...look, from: [], harnesses: [], picks });

/** Not a query, whose cache would hold on to the secrets in a paste. */
function usePreview(look: Look) {
  const [answer, setAnswer] = useState<{ look: Look; preview?: McpPreview; error?: unknown }>();
  useEffect(() => {
    if (look.text?.trim() === "") return;
    let isWanted = true;
    const run = () =>
      ask(look, []).then(
        (preview) => isWanted && setAnswer({ look, preview }),
        (error: unknown) => isWanted && setAnswer({ look, error }),
      );
    const timer = setTimeout(run, look.text === null ? 0 : TYPING_PAUSE);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [look]);
  return answer?.look === look ? answer : undefined;
}

/** From the harnesses' own files, or from what is pasted. */
export function ImportDialog({ pasting, onClose }: { pasting: boolean; onClose(): void }) {
  const t = useStrings(strings);
  const current = useOwner()?.cwd ?? null;
  const known = useProjects().data?.map(({ path }) => path) ?? [];
  const [look, setLook] = useState<Look>(pasting ? { text: "", cwd: null } : { text: null, cwd: current });
  const [chosen, setChosen] = useState<Record<string, boolean>>({});
  const [attempt, setAttempt] = useState<{ pending?: true; error?: unknown }>({});
  const answer = usePreview(look);
  const servers = answer?.preview?.servers ?? [];
  const picks = servers.filter((each) => canImport(each) && (chosen[each.id] ?? each.state.kind === "new"));
  const ids = picks.map(({ id }) => id);
  const lookAgain = () => setLook((look) => ({ ...look }));

  async function submit() {
    setAttempt({ pending: true });
    try {
      await ask(look, ids);
      await refreshServers();
      toast({ text: t.imported(ids.length) });
      onClose();
    } catch (error) {
      setAttempt({ error });
      lookAgain();
    }
  }

  const { cwd, text } = look;
  const projects = [...new Set([...(current ? [current] : []), ...known])];
  return (
    <Dialog
      working
      title={pasting ? t.paste : t.import}
      description={pasting ? t.pasteHelp : t.importHelp}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t.cancel}</Button>
          <Button variant="primary" disabled={ids.length === 0 || attempt.pending} onClick={submit}>
            {attempt.pending && <Spinner />}
            {t.importCount(ids.length)}
          </Button>
        </>
      }
    >
      {text === null ? (
        <div className="flex items-center gap-3 text-caption">
          <span className="flex-1">{t.alsoProject}</span>
          {cwd && servers.some(({ state }) => state.kind === "untrusted") && (
            <Button onClick={() => askForTrust(cwd).then(lookAgain, toastError)}>{t.trust}</Button>
          )}
          <Select<string | null>
            label={t.project}
            choices={[
              { value: null, label: t.noProject },
              ...projects.map((value) => ({ value, label: baseName(value) })),
            ]}
            value={cwd}
            onChange={(cwd) => setLook({ text: null, cwd })}
          />
        </div>
      ) : (
        <TextArea
          code
          aria-label={t.pasteField}
          rows={9}
          placeholder={EXAMPLE}
          value={text}
          onChange={(text) => setLook({ text, cwd: null })}
        />
      )}
      {!answer && text?.trim() !== "" && <Loading />}
      {answer && "error" in answer && <ErrorNote error={answer.error} />}
      {answer?.preview && (
        <Candidates preview={answer.preview} picks={ids} onPick={(id, on) => setChosen({ ...chosen, [id]: on })} />
      )}
      {"error" in attempt && <ErrorNote error={attempt.error} />}
    </Dialog>
  );
}
