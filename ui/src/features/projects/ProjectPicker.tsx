import { ChevronDown, Folder, FolderPlus } from "lucide-react";
import { Button } from "@/components/Button";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "@/components/Menu";
import { useStrings } from "@/i18n";
import { baseName } from "@/lib/paths";
import { askForProject } from "./ask";
import { useProjects } from "./queries";
import { strings } from "./strings";

export function ProjectPicker({ cwd, onChange }: { cwd: string | null; onChange(cwd: string): void }) {
  const t = useStrings(strings);
  const projects = useProjects().data ?? [];
  const openFolder = () => askForProject().then((project) => project && onChange(project.path));

  if (cwd === null) {
    return (
      <Button variant="ghost" onClick={openFolder}>
        <FolderPlus />
        {t.choose}
      </Button>
    );
  }
  const trigger = (
    <Button variant="ghost" className="min-w-0" aria-label={`${t.project}: ${baseName(cwd)}`}>
      <Folder />
      <span className="truncate">{baseName(cwd)}</span>
      <ChevronDown className="size-3 text-faint" />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuChoices
        label={t.project}
        value={cwd}
        choices={projects.map(({ path, name }) => ({ value: path, label: name, description: path }))}
        onChange={onChange}
      />
      <MenuSeparator />
      <MenuItem icon={FolderPlus} onClick={openFolder}>
        {t.openFolder}
      </MenuItem>
    </Menu>
  );
}
