// What a new tab can hold.

import {
  ArrowUpRight,
  ChartNoAxesGantt,
  FileDiff,
  FileSearch,
  FolderTree,
  type LucideIcon,
  Milestone,
  Plus,
  SquareTerminal,
} from "lucide-react";
import { useRef } from "react";
import { IconButton } from "@/components/Button";
import { Menu, MenuItem } from "@/components/Menu";
import { useHarness } from "@/features/harnesses/queries";
import { useShown } from "@/features/panes/shown";
import { Keys } from "@/features/shortcuts/Keys";
import { continueInHarness, openShell } from "@/features/terminal/open";
import { useStrings } from "@/i18n";
import { goToFile } from "./actions";
import type { Owner } from "./owner";
import { type Dock, openReview, openTasks, openTrajectory, openTree } from "./store";
import { strings } from "./strings";
import { useTabFocus } from "./useTabFocus";

interface ToolsProps {
  owner: Owner;
  dock: Dock;
}

interface Tool {
  icon: LucideIcon;
  label: string;
  /** The action whose shortcut does the same. */
  action?: string;
  run(): unknown;
}

function useTools({ owner, dock }: ToolsProps): Tool[] {
  const t = useStrings(strings);
  const harness = useHarness(useShown((shown) => shown[owner.session ?? ""]?.config.harness));
  const files: Tool[] = [
    { icon: FolderTree, label: t.showFiles, action: "files.browse", run: openTree },
    { icon: FileSearch, label: t.goToFile, action: "files.go_to", run: goToFile },
    { icon: FileDiff, label: t.showReview, action: "review.show", run: () => openReview(owner.key) },
    { icon: Milestone, label: t.showTasks, action: "tasks.show", run: () => openTasks(owner.key) },
  ];
  const tools = dock === "right" ? files : [];
  const { session } = owner;
  if (session && dock === "right") {
    const run = () => openTrajectory(session);
    tools.push({ icon: ChartNoAxesGantt, label: t.trajectory, action: "trajectory.show", run });
  }
  tools.push({ icon: SquareTerminal, label: t.newTerminal, run: () => openShell(owner, dock) });
  if (harness?.interactive) {
    tools.push({ icon: ArrowUpRight, label: t.continueIn(harness.name), run: () => continueInHarness(owner, dock) });
  }
  return tools;
}

export function ToolMenu(props: ToolsProps) {
  const t = useStrings(strings);
  return (
    <Menu trigger={<IconButton icon={Plus} label={t.newTab} />}>
      {useTools(props).map(({ icon, label, action, run }) => (
        <MenuItem key={label} icon={icon} onClick={() => run()}>
          {label}
          {action && <Keys action={action} />}
        </MenuItem>
      ))}
    </Menu>
  );
}

export function ToolList(props: ToolsProps) {
  const list = useRef<HTMLDivElement>(null);
  useTabFocus(props.dock === "right" ? "tools" : "", () => list.current?.querySelector("button")?.focus());
  return (
    <div ref={list} className="m-auto flex w-88 min-w-0 flex-col gap-1.5 px-4 pb-10">
      {useTools(props).map(({ icon: Icon, label, action, run }) => (
        <button
          key={label}
          type="button"
          className="flex min-h-10 items-center gap-2.5 rounded-lg bg-surface px-3 py-2 text-left hover:bg-selected"
          onClick={() => run()}
        >
          <Icon className="text-soft" />
          {label}
          {action && <Keys action={action} />}
        </button>
      ))}
    </div>
  );
}
