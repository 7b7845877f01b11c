import { InstallSection } from "./InstallSection";

export const RulesInstall = ({ cwd }: { cwd: string | null }) => <InstallSection target="rules" cwd={cwd} />;
