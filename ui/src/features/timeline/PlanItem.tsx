import clsx from "clsx";
import { Circle, CircleCheck, CircleDot, ListTodo } from "lucide-react";
import { Markdown } from "@/components/markdown/Markdown";
import { useItemText } from "@/features/session/live";
import { useStrings } from "@/i18n";
import type { Item, PlanStep } from "@/kernel";
import { strings } from "./strings";

const STEPS = {
  pending: { Icon: Circle, icon: "text-faint", text: "text-soft" },
  active: { Icon: CircleDot, icon: "text-link", text: "font-medium" },
  done: { Icon: CircleCheck, icon: "text-success", text: "text-faint" },
};

export function PlanItem({ item, steps }: { item: Item; steps: PlanStep[] }) {
  const t = useStrings(strings);
  const text = useItemText(item.id);
  const done = steps.filter((step) => step.status === "done").length;
  return (
    <div className="my-2 flex flex-col gap-2 rounded-xl border bg-inset p-3">
      <div className="flex items-center gap-2 text-caption text-soft">
        <ListTodo className="size-3.5" />
        <span className="font-medium">{t.plan}</span>
        {(item.status === "failed" || item.status === "refused") && (
          <span className={clsx("text-small", item.status === "failed" ? "text-danger" : "text-warning")}>
            {t.itemStatus[item.status]}
          </span>
        )}
        {steps.length > 0 && <span className="ml-auto text-faint tabular-nums">{`${done}/${steps.length}`}</span>}
      </div>
      {text && <Markdown text={text} streaming={item.status === "running"} />}
      <ol className="flex select-text flex-col gap-1.5 text-caption empty:hidden">
        {steps.map(({ text, status }, index) => {
          const style = STEPS[status];
          return (
            <li key={index} className={clsx("flex gap-2 wrap-anywhere", style.text)}>
              <style.Icon
                role="img"
                aria-label={t.stepStatus[status]}
                className={clsx("mt-0.75 size-3.5", style.icon)}
              />
              {text}
            </li>
          );
        })}
      </ol>
    </div>
  );
}
