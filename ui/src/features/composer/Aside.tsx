import { Bookmark, FileText } from "lucide-react";
import { memo } from "react";
import { Button } from "@/components/Button";
import { Menu, MenuItem } from "@/components/Menu";
import { useStrings } from "@/i18n";
import { summaryOf } from "./content";
import { type DraftKey, swapAside, useDraft } from "./drafts";
import { strings } from "./strings";
import type { EditorState } from "./useEditor";

/** The drafts that were set aside. Choosing one sets the present draft aside in its turn. */
export const Aside = memo(({ draft, field }: { draft: DraftKey; field: EditorState["field"] }) => {
  const t = useStrings(strings);
  const aside = useDraft(draft, ({ aside }) => aside);
  if (aside.length === 0) return null;
  const trigger = (
    <Button variant="ghost" aria-label={t.asideCount(aside.length)} title={t.asideCount(aside.length)}>
      <Bookmark />
      {aside.length}
    </Button>
  );
  return (
    <Menu side="top" finalFocus={field} trigger={trigger}>
      <p aria-hidden className="px-2 py-1 text-faint text-small">
        {t.aside}
      </p>
      {aside.toReversed().map((prompt, index) => (
        <MenuItem key={index} icon={FileText} onClick={() => swapAside(draft, prompt)}>
          <span className="truncate">{summaryOf(prompt)}</span>
        </MenuItem>
      ))}
    </Menu>
  );
});
