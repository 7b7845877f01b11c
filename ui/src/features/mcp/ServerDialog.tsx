import { useId, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { Labelled, Options } from "@/components/Form";
import { ErrorNote, Spinner } from "@/components/Status";
import { joinCommandLine, splitCommandLine } from "@/features/harnesses/commandLine";
import { useKeyringProblem } from "@/features/providers/queries";
import { useStrings } from "@/i18n";
import type { McpInfo, McpServer } from "@/kernel";
import { PairFields } from "./PairFields";
import { fromPairs, toPairs } from "./pairs";
import { changeServer, startTest } from "./queries";
import { strings } from "./strings";

type Transport = "stdio" | "http" | "sse";

const EVERYWHERE = { enabled: true, harnesses: null, except_harnesses: [], projects: null, except_projects: [] };

/** With `old`, it changes that server. */
export function ServerDialog({ old, onClose }: { old?: McpInfo; onClose(): void }) {
  const t = useStrings(strings);
  const id = useId();
  const hasKeyring = useKeyringProblem().data === null;
  const was = old?.server;
  const [name, setName] = useState(old?.name ?? "");
  const [transport, setTransport] = useState<Transport>(was?.url ? (was.sse ? "sse" : "http") : "stdio");
  const [command, setCommand] = useState(joinCommandLine(was?.command ?? []));
  const [cwd, setCwd] = useState(was?.cwd ?? "");
  const [url, setUrl] = useState(was?.url ?? "");
  const [env, setEnv] = useState(() => toPairs(was?.env ?? [], "="));
  const [headers, setHeaders] = useState(() => toPairs(was?.headers ?? [], ": "));
  const [seconds, setSeconds] = useState(String(was?.timeout ?? ""));
  const [attempt, setAttempt] = useState<{ pending?: true; error?: unknown }>({});

  const isLocal = transport === "stdio";
  const isReady = name.trim() !== "" && (isLocal ? command : url).trim() !== "" && !attempt.pending;

  async function submit() {
    if (!isReady) return;
    setAttempt({ pending: true });
    const { entries, secrets } = isLocal ? fromPairs(env, "=") : fromPairs(headers, ": ");
    const server: McpServer = {
      ...(was ?? EVERYWHERE),
      command: isLocal ? splitCommandLine(command) : null,
      env: isLocal ? entries : [],
      cwd: (isLocal && cwd.trim()) || null,
      url: isLocal ? null : url.trim(),
      sse: transport === "sse",
      headers: isLocal ? [] : entries,
      timeout: seconds === "" ? null : Number(seconds),
    };
    const saved = name.trim().toLowerCase();
    try {
      await changeServer({ action: "save", name: saved, server, secrets, replace: old !== undefined });
      startTest(saved);
      onClose();
    } catch (error) {
      setAttempt({ error });
    }
  }

  const field = (part: string, label: string, value: string, onChange: (value: string) => void, example: string) => (
    <Labelled label={label} field={`${id}-${part}`}>
      <Field
        id={`${id}-${part}`}
        className="w-full font-mono text-caption placeholder:font-sans"
        placeholder={example}
        value={value}
        onChange={onChange}
        onEnter={submit}
      />
    </Labelled>
  );
  const onSeconds = (text: string) => setSeconds(text.normalize("NFKC").replace(/\D/g, "").slice(0, 5));
  return (
    <Dialog
      working
      title={old ? t.edit(old.name) : t.add}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t.cancel}</Button>
          <Button variant="primary" disabled={!isReady} onClick={submit}>
            {attempt.pending && <Spinner />}
            {old ? t.saveAndTest : t.addAndTest}
          </Button>
        </>
      }
    >
      {!old && field("name", t.name, name, setName, t.nameExample)}
      <Options<Transport> label={t.transport} names={t.transports} value={transport} onChange={setTransport} />
      {isLocal
        ? field("command", t.command, command, setCommand, "npx -y @modelcontextprotocol/server-everything")
        : field("url", t.url, url, setUrl, `https://mcp.example.com/${transport === "sse" ? "sse" : "mcp"}`)}
      <PairFields
        kind={isLocal ? "env" : "headers"}
        pairs={isLocal ? env : headers}
        hasKeyring={hasKeyring}
        onChange={isLocal ? setEnv : setHeaders}
        onEnter={submit}
      />
      <div className="grid grid-cols-2 gap-3">
        {field("timeout", t.timeout, seconds, onSeconds, "120")}
        {isLocal && field("cwd", t.folder, cwd, setCwd, t.folderExample)}
      </div>
      {"error" in attempt && <ErrorNote error={attempt.error} />}
    </Dialog>
  );
}
