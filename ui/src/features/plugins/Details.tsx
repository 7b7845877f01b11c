import { Ear, FolderOpen, FolderPen, Globe, type LucideIcon, MessagesSquare } from "lucide-react";
import { Badge } from "@/components/Status";
import { useStrings } from "@/i18n";
import type { PluginInfo, PluginPermissions } from "@/kernel";
import { strings } from "./strings";

interface Permission {
  icon: LucideIcon;
  words: string;
  /** A path or a host, as the manifest has it. */
  place?: string;
}

function listed({ read, write, hosts, sessions, events }: PluginPermissions, t: typeof strings.en): Permission[] {
  const folder = (icon: LucideIcon, words: typeof t.may.read) => (place: string) => {
    if (place === "project") return { icon, words: words.project };
    if (place === "~") return { icon, words: words.home };
    if (place.startsWith("project/")) return { icon, words: words.below, place: place.slice("project/".length) };
    return { icon, words: words.other, place };
  };
  return [
    ...write.map(folder(FolderPen, t.may.write)),
    ...read.map(folder(FolderOpen, t.may.read)),
    ...hosts.map((place) => ({ icon: Globe, words: t.may.reach, place })),
    ...(sessions === "none" ? [] : [{ icon: MessagesSquare, words: t.may.sessions[sessions] }]),
    ...events.map((event) => ({ icon: Ear, words: t.may.events[event] })),
  ];
}

const keyOf = ({ words, place }: Permission) => `${words} ${place}`;

export function Permissions({ plugin }: { plugin: PluginInfo }) {
  const t = useStrings(strings);
  const all = listed(plugin.permissions, t);
  const added = new Set(plugin.added ? listed(plugin.added, t).map(keyOf) : []);
  return (
    <div className="text-caption">
      <h3 className="mb-1 font-medium">{t.permissions}</h3>
      {all.length === 0 && <p className="text-soft">{t.noPermissions}</p>}
      <ul aria-label={t.permissions} className="flex flex-col gap-1 empty:hidden">
        {all.map((permission) => (
          <li key={keyOf(permission)} className="flex items-start gap-2">
            <permission.icon className="h-lh shrink-0 text-soft" />
            <span className="min-w-0 wrap-anywhere">
              {permission.words}
              {permission.place && <span className="select-text font-mono text-small"> {permission.place}</span>}{" "}
              {added.has(keyOf(permission)) && <Badge tone="warning">{t.isNew}</Badge>}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Additions({ plugin: { tools, commands } }: { plugin: PluginInfo }) {
  const t = useStrings(strings);
  const all = [...tools, ...commands.map(({ name, description }) => ({ name: `/${name}`, description }))];
  if (all.length === 0) return null;
  return (
    <div className="text-caption">
      <h3 className="mb-1 font-medium">{t.adds}</h3>
      <ul className="flex flex-col gap-1">
        {all.map(({ name, description }) => (
          <li key={name} className="wrap-anywhere">
            <span className="mr-2 select-text font-mono text-small">{name}</span>{" "}
            <span className="text-soft">{description}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
