import clsx from "clsx";
import { ChevronRight, CircleCheck, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ConfirmRemoval } from "@/components/confirm";
import { Badge, Spinner } from "@/components/Status";
import { joinCommandLine } from "@/features/harnesses/commandLine";
import { Switch } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { type McpInfo, toReinsError } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { hasSecret, hideSecrets } from "./pairs";
import { changeServer, startTest, useTest } from "./queries";
import { flip, Reach } from "./Reach";
import { ServerDialog } from "./ServerDialog";
import { strings } from "./strings";

export function ServerRow({ info, projects }: { info: McpInfo; projects: string[] }) {
  const t = useStrings(strings);
  const [dialog, setDialog] = useState<"edit" | "remove" | null>(null);
  const [open, setOpen] = useState(false);
  const { name, server, unset } = info;
  const target = server.command ? joinCommandLine(server.command) : hideSecrets(server.url ?? "");
  const reach = [
    server.harnesses ? t.someHarnesses(server.harnesses.length) : t.allHarnesses(server.except_harnesses.length),
    server.projects ? t.someProjects(server.projects.length) : t.allProjects(server.except_projects.length),
  ];
  return (
    <li aria-label={name} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-1">
        <div className="mr-3 min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2">
            <span className="truncate font-medium">{name}</span>
            <Badge>{server.command ? "stdio" : server.sse ? "SSE" : "HTTP"}</Badge>
            {unset.length > 0 && <Badge tone="warning">{t.notSet(unset.join(", "))}</Badge>}
          </p>
          <p className="line-clamp-2 select-text font-mono text-small text-soft wrap-anywhere">
            {revealHidden(target)}
          </p>
        </div>
        <Button aria-label={t.testNamed(name)} className="mr-1" onClick={() => startTest(name)}>
          {t.test}
        </Button>
        <IconButton icon={Pencil} label={t.edit(name)} onClick={() => setDialog("edit")} />
        <IconButton icon={Trash2} label={t.remove(name)} className="mr-2" onClick={() => setDialog("remove")} />
        <Switch label={t.use(name)} on={server.enabled} onChange={(on) => flip(name, { kind: "server" }, on)} />
      </div>
      {server.enabled && (
        <div className="flex flex-col gap-2 text-caption">
          <button
            type="button"
            aria-expanded={open}
            className="flex items-center gap-2 self-start rounded-md text-soft hover:text-ink"
            onClick={() => setOpen(!open)}
          >
            <ChevronRight className={clsx("p-px transition-transform", open && "rotate-90")} />
            {reach.join(" · ")}
          </button>
          {open && <Reach info={info} projects={projects} />}
        </div>
      )}
      <TestResult name={name} />
      {dialog === "edit" && <ServerDialog old={info} onClose={() => setDialog(null)} />}
      {dialog === "remove" && (
        <ConfirmRemoval
          name={name}
          action={() => changeServer({ action: "remove", name })}
          onClose={() => setDialog(null)}
        >
          {t.removeText} {[...server.env, ...server.headers, server.url ?? ""].some(hasSecret) && t.removeSecrets}
        </ConfirmRemoval>
      )}
    </li>
  );
}

function TestResult({ name }: { name: string }) {
  const t = useStrings(strings);
  const { data, error, isFetching } = useTest(name);
  if (error) {
    return (
      <div role="alert" className="text-caption">
        <p className="text-danger">{t.testFailed}</p>
        <KernelText
          as="p"
          text={toReinsError(error).message}
          format={revealHidden}
          className="line-clamp-12 select-text whitespace-pre-wrap text-small text-soft wrap-anywhere"
        />
      </div>
    );
  }
  const prefix = `mcp__${name}__`;
  return (
    <>
      {/* It is there before its words, so that a screen reader says them. */}
      <p role="status" className="flex items-center gap-2 text-caption empty:absolute">
        {isFetching ? <Spinner /> : data && <CircleCheck className="text-success" />}
        {isFetching ? t.testing : data && t.connected(data.length)}
      </p>
      {data && data.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <ul tabIndex={0} aria-label={t.toolsOf(name)} className="ml-6 max-h-48 overflow-y-auto rounded-md text-small">
          {data.map((tool) => (
            <li key={tool.name} className="flex gap-3 py-0.5 pr-2">
              <span className="shrink-0 select-text font-mono">{tool.name.replace(prefix, "")}</span>
              <span className="truncate text-soft">{revealHidden(tool.description)}</span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
