import { toastError } from "@/components/Toasts";
import type { Project } from "@/kernel";
import { showDialog } from "@/lib/dialogs";

/** Lets the user add a folder as a project. Gives nothing if they cancel. */
export const askForProject = () =>
  import("./ProjectDialog").then(
    ({ ProjectDialog }) => showDialog<Project | null>((close) => <ProjectDialog onClose={close} />),
    (error) => void toastError(error),
  );
