import { AppWindow, CalendarClock, MessagesSquare, Puzzle, Webhook, Workflow } from "lucide-react";

export const ICONS = {
  workflows: Workflow,
  schedules: CalendarClock,
  bots: MessagesSquare,
  hooks: Webhook,
  plugins: Puzzle,
  browser: AppWindow,
};
