import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus } from "lucide-react";
import { Button, IconButton } from "@/components/Button";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { Switch } from "@/features/settings/sections/controls";
import { Card, Group, LINE, Row } from "@/features/settings/sections/Row";
import { changeSetting, useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type Role, type RoleDefault } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { RoleDialog } from "./RoleDialog";
import { strings } from "./strings";
import { Taker } from "./Taker";
import { descriptionOf, titleOf } from "./words";

/** They have a default harness and model, and no template. */
const GATE_ROLES = ["plan-reviewer", "final-reviewer"];

export function CollaborationSection() {
  const t = useStrings(strings);
  const { enabled, teams } = useSettings((settings) => settings.collaboration);
  // The files may have been edited elsewhere.
  const { data, error, refetch } = useQuery({
    queryKey: ["roles"],
    queryFn: commands.roleList,
    refetchOnMount: "always",
    refetchOnWindowFocus: "always",
  });
  async function edit(name?: string) {
    const role = (await refetch()).data?.find((role) => role.name === name);
    await showDialog((close) => <RoleDialog role={role} close={close} />);
    await refetch();
  }

  return (
    <>
      <Card>
        <Row id="collaboration">
          {(label) => (
            <Switch label={label} on={enabled} onChange={(on) => changeSetting("collaboration", "enabled", on)} />
          )}
        </Row>
        <Row id="teams">
          {(label) => (
            <Switch
              label={label}
              on={enabled && teams}
              disabled={!enabled}
              onChange={(on) => changeSetting("collaboration", "teams", on)}
            />
          )}
        </Row>
      </Card>
      <Group id="team_roles">
        <Card>
          {error ? <ErrorNote error={error} onRetry={refetch} className="p-4" /> : !data && <Loading className="p-4" />}
          {data?.map((role) => (
            <RoleRow key={role.name} name={role.name} role={role} onEdit={() => edit(role.name)} />
          ))}
        </Card>
        <Button className="mt-3" onClick={() => edit()}>
          <Plus className="size-3.5" />
          {t.newRole}
        </Button>
      </Group>
      <Group id="gate_roles">
        <Card>
          {GATE_ROLES.map((name) => (
            <RoleRow key={name} name={name} />
          ))}
        </Card>
      </Group>
    </>
  );
}

function RoleRow({ name, role, onEdit }: { name: string; role?: Role; onEdit?(): void }) {
  const t = useStrings(strings);
  const saved = useSettings(({ collaboration }) => collaboration.roles[name]);
  const taker = { harness: saved?.harness ?? null, model: saved?.model ?? null };
  const title = titleOf(name, t);
  function change(next: RoleDefault) {
    // The model first, so that one harness is never given another's.
    for (const key of ["model", "harness"] as const) {
      if (next[key] !== taker[key]) changeSetting("collaboration", "roles", name, key, next[key]);
    }
  }
  return (
    <div data-testid="role" className={LINE}>
      <div className="min-w-48 flex-1">
        <p className="flex items-center gap-2">
          <span className="truncate">{title}</span>
          {role?.read_only && <Badge>{t.readOnly}</Badge>}
          {role?.built_in && role.path && <Badge>{t.edited}</Badge>}
        </p>
        {role?.problem ? (
          <p role="alert" className="select-text text-caption text-danger wrap-anywhere">
            {t.broken} {role.problem.line !== null && t.atLine(role.problem.line)}
            <KernelText text={role.problem.message} />
          </p>
        ) : (
          <p className="text-caption text-soft wrap-anywhere">{descriptionOf(name, role, t)}</p>
        )}
      </div>
      <div className="flex items-center gap-2">
        <Taker name={title} nobody={t.noDefault} value={taker} onChange={change} />
        {onEdit && <IconButton icon={Pencil} label={t.edit(title)} onClick={onEdit} />}
      </div>
    </div>
  );
}
