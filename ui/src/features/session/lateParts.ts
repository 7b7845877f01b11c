// The parts of a conversation that stay out of the first bundle, with the Markdown that they draw.

export { QueueTray } from "@/features/queue/QueueTray";
export { Requests } from "@/features/requests/Requests";
export { Timeline } from "@/features/timeline/Timeline";
