import { defineStrings, plural } from "@/i18n";
import type { Pause } from "@/kernel";

export const strings = defineStrings({
  en: {
    queue: "Queue",
    queued: (count: number) => `${count} queued`,
    paused: {
      stopped: "Paused because you stopped the turn",
      failed: "Paused because the turn failed",
      restarted: "Paused because Reins was restarted",
      refused: "Paused because the next prompt could not be sent",
    } satisfies Record<Pause["type"], string>,
    untrusted: "Paused until you trust this project’s commands",
    resume: "Resume",
    resumeQueue: "Resume the queue",
    review: "Review",
    move: "Move: drag, or press the up and down arrows",
    moved: (place: number, count: number) => `Moved to ${place} of ${count}`,
    sendNow: "Send now",
    sendNowHelp: "Stop the running turn and send this next",
    edit: "Edit",
    editing: "Editing",
    delete: "Delete",
    attachments: (count: number) => plural(count, "attachment"),
  },
  zh: {
    queue: "队列",
    queued: (count) => `${count} 条排队中`,
    paused: {
      stopped: "你停止了轮次，队列已暂停",
      failed: "轮次失败，队列已暂停",
      restarted: "Reins 重新启动过，队列已暂停",
      refused: "下一条提示词无法发送，队列已暂停",
    },
    untrusted: "队列已暂停，需先信任此项目的命令",
    resume: "继续",
    resumeQueue: "继续队列",
    review: "查看",
    move: "移动：拖动，或按上下方向键",
    moved: (place, count) => `已移到第 ${place} 位，共 ${count} 条`,
    sendNow: "立即发送",
    sendNowHelp: "停止当前轮次，接着发送这一条",
    edit: "编辑",
    editing: "编辑中",
    delete: "删除",
    attachments: (count) => `${count} 个附件`,
  },
});
