import { toastError } from "@/components/Toasts";
import { useHarnesses } from "@/features/harnesses/queries";
import { Switch } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import type { McpInfo, McpSwitch } from "@/kernel";
import { baseName } from "@/lib/paths";
import { changeServer } from "./queries";
import { strings } from "./strings";

export const flip = (name: string, target: McpSwitch, on: boolean) =>
  changeServer({ action: "switch", name, targets: [target], on }).catch(toastError);

/** Which harnesses and projects get a server. */
export function Reach({ info: { name, server }, projects }: { info: McpInfo; projects: string[] }) {
  const t = useStrings(strings);
  const named = [...(server.harnesses ?? []), ...server.except_harnesses];
  const harnesses = useHarnesses().data?.filter(({ id, installed }) => installed || named.includes(id)) ?? [];
  return (
    <div className="grid grid-cols-[repeat(auto-fit,minmax(16em,1fr))] items-start gap-3">
      <Switches
        label={t.harnesses}
        all={t.everyHarness}
        choices={harnesses.map(({ id, name }) => ({ id, label: name }))}
        only={server.harnesses}
        except={server.except_harnesses}
        onChange={(id, on) => flip(name, { kind: "harness", id }, on)}
      />
      <Switches
        label={t.projects}
        all={t.everyProject}
        choices={projects.map((path) => ({ id: path, label: baseName(path), detail: path }))}
        only={server.projects}
        except={server.except_projects}
        onChange={(path, on) => flip(name, { kind: "project", path }, on)}
      />
    </div>
  );
}

interface SwitchesProps {
  label: string;
  all: string;
  choices: { id: string; label: string; detail?: string }[];
  only: string[] | null;
  except: string[];
  /** With no id, for all of them. */
  onChange(id: string | null, on: boolean): void;
}

const LINE = "flex items-center gap-3 px-3 py-1.5";

function Switches({ label, all, choices, only, except, onChange }: SwitchesProps) {
  return (
    <fieldset aria-label={label} className="min-w-0 divide-y rounded-lg border">
      <div className={LINE}>
        <span className="min-w-0 flex-1 font-medium">{all}</span>
        <Switch label={all} on={only === null} onChange={(on) => onChange(null, on)} />
      </div>
      {choices.length > 0 && (
        <ul className="max-h-64 overflow-y-auto py-1">
          {choices.map(({ id, label, detail }) => (
            <li key={id} className={LINE}>
              <span className="min-w-0 flex-1 truncate" title={detail}>
                {label} <span className="ml-1 text-small text-soft">{detail}</span>
              </span>
              <Switch
                label={label}
                on={(only?.includes(id) ?? true) && !except.includes(id)}
                onChange={(on) => onChange(id, on)}
              />
            </li>
          ))}
        </ul>
      )}
    </fieldset>
  );
}
