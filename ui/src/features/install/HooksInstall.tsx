import { InstallSection } from "./InstallSection";

export const HooksInstall = () => <InstallSection target="hooks" cwd={null} />;
