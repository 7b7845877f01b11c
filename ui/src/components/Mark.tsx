import { AfterLaunch } from "@/lib/launch";
import mark from "../../../icons/mark.svg?no-inline";

/** The outline of the logo, in the colour of the text around it. */
export function Mark({ className }: { className: string }) {
  return (
    <div className={className}>
      <AfterLaunch>
        <div className="size-full bg-current" style={{ mask: `url("${mark}") center / contain no-repeat` }} />
      </AfterLaunch>
    </div>
  );
}
