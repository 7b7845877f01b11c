import { AtSign, Hash, ImagePlus, Plus, SquareSlash } from "lucide-react";
import { useRef } from "react";
import { IconButton } from "@/components/Button";
import { Menu, MenuItem } from "@/components/Menu";
import { strings as referenceStrings } from "@/features/references/strings";
import { useStrings } from "@/i18n";
import { strings } from "./strings";
import type { EditorState } from "./useEditor";

interface AddMenuProps {
  field: EditorState["field"];
  takesImages: boolean;
  onPick(files: File[]): void;
  /** Types the character that opens a list. */
  onType(trigger: "@" | "#" | "/"): void;
}

export function AddMenu({ field, takesImages, onPick, onType }: AddMenuProps) {
  const t = useStrings(strings);
  const { add: refer } = useStrings(referenceStrings);
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Menu side="top" finalFocus={field} trigger={<IconButton icon={Plus} label={t.add} />}>
        {takesImages && (
          <MenuItem icon={ImagePlus} onClick={() => input.current?.click()}>
            {t.attach}
          </MenuItem>
        )}
        <MenuItem icon={AtSign} onClick={() => onType("@")}>
          {t.mentionFile}
        </MenuItem>
        <MenuItem icon={Hash} onClick={() => onType("#")}>
          {refer}
        </MenuItem>
        <MenuItem icon={SquareSlash} onClick={() => onType("/")}>
          {t.runCommand}
        </MenuItem>
      </Menu>
      <input
        ref={input}
        hidden
        multiple
        type="file"
        accept="image/png,image/jpeg,image/gif,image/webp"
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          // Otherwise picking the same file again is no change.
          target.value = "";
        }}
      />
    </>
  );
}
