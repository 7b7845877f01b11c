// The parts of the composer's toolbar that stay out of the first bundle.

export { AddMenu } from "./AddMenu";
export { Aside } from "./Aside";
export { ContextRing } from "./ContextRing";
export { Settings } from "./Settings";
