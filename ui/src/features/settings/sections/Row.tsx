import { type ReactNode, useId } from "react";
import { useStrings } from "@/i18n";
import type { RowId } from "./rows";
import { strings } from "./strings";

export const Card = ({ children }: { children: ReactNode }) => (
  <div className="divide-y overflow-hidden rounded-xl border bg-inset">{children}</div>
);

/** What a card says while its list is empty. */
export const Empty = ({ children }: { children: ReactNode }) => (
  <p className="p-4 text-caption text-soft">{children}</p>
);

/** Any line of a card. What follows the control, such as an error, can take a line of its own. */
export const LINE = "flex flex-wrap items-center gap-x-6 gap-y-2 px-4 py-3";

interface RowProps {
  id: RowId;
  /** The control, which is given its name. */
  children(label: string): ReactNode;
}

export function Row({ id, children }: RowProps) {
  const { label, help } = useStrings(strings).rows[id];
  return (
    <div data-setting={id} className={LINE}>
      <div className="min-w-0 flex-1">
        <p>{label}</p>
        <p className="text-caption text-soft">{help}</p>
      </div>
      {children(label)}
    </div>
  );
}

interface PartProps {
  title: string;
  help?: string;
  /** Stands to the right of the title. */
  control?: ReactNode;
  /** What the search knows it as. */
  id?: RowId;
  children: ReactNode;
}

/** A titled part of a page. */
export function Part({ title, help, control, id, children }: PartProps) {
  const heading = useId();
  return (
    <section data-setting={id} aria-labelledby={heading} className="-m-2 rounded-2xl p-2">
      <div className="mb-3 flex items-center gap-4">
        <div className="min-w-0 flex-1">
          <h2 id={heading} className="font-medium">
            {title}
          </h2>
          {help && <p className="text-caption text-soft">{help}</p>}
        </div>
        {control}
      </div>
      {children}
    </section>
  );
}

/** A setting that needs a card of its own. */
export function Group({ id, children }: { id: RowId; children: ReactNode }) {
  const { label, help } = useStrings(strings).rows[id];
  return (
    <Part id={id} title={label} help={help}>
      {children}
    </Part>
  );
}
