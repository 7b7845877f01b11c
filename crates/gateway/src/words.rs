//! What a bot says, in English and Simplified Chinese.

pub type Words = (&'static str, &'static str);

pub const HELP: Words = (
    "Write what you want done, or:\n/new  start a new session\n/stop  stop the turn and drop the queue\n\
     /switch  go to an earlier session, or to another harness\n/status  what is going on",
    "直接写下要做的事，或使用：\n/new  新建会话\n/stop  停止本轮并清空队列\n\
     /switch  切换到之前的会话或其他智能体\n/status  查看当前状态",
);
pub const PAIRED: Words = ("You are paired.", "配对成功。");
pub const WRONG_CODE: Words = (
    "That code is wrong, used or too old. Make a new one in Reins.",
    "配对码有误、已使用或已过期。请在 Reins 中重新生成。",
);
pub const NOT_PAIRED: Words = (
    "This bot answers only paired people. Make a code in Reins, then send /pair CODE.",
    "此机器人只回应已配对的人。请在 Reins 中生成配对码，然后发送 /pair 配对码。",
);
pub const ONLY_PAIRED: Words = ("Only paired people can do that.", "只有已配对的人才能这样做。");
pub const TOO_MANY: Words = ("That is too many messages. Try again later.", "消息太多了，请稍后再试。");
pub const TOO_LONG: Words = ("That message is too long.", "这条消息太长了。");
pub const NO_ANSWER: Words = ("I cannot answer now. Try again later.", "现在无法回答，请稍后再试。");
pub const ONLY_TEXT: Words = ("I can read only text.", "我只能阅读文字。");
pub const CUT: Words = ("(This is cut short. The rest is in Reins.)", "（内容已截断，其余部分请在 Reins 中查看。）");
pub const REFUSED: Words =
    ("The chat service refused a message. It can be read in Reins.", "聊天服务拒绝了一条消息，请在 Reins 中查看。");
pub const CUT_OFF: Words = (
    "Reins stopped while it was taking your last message. Send /status, and if nothing came of it, write it again.",
    "Reins 在接收你的上一条消息时停止了。请发送 /status 查看；如果它没有执行，请重新发送。",
);
pub const COULD_NOT: Words = ("That did not work: ", "操作未完成：");
pub const OWNER: Words =
    ("The requests of unattended work now come to this chat.", "无人值守任务的请求现在会发到这个聊天。");

pub const NEW: Words = ("Your next message starts a new session.", "你的下一条消息将开始一个新会话。");
pub const REPLACED: Words = (
    "This is a new session: the last one is gone, or no longer fits the bot's project or access.",
    "这是一个新会话：上一个会话已删除，或不再符合机器人的项目或权限。",
);
pub const BUSY: Words =
    ("The session is at work. Wait, or send /stop first.", "会话正在运行。请稍候，或先发送 /stop。");
pub const QUEUED: Words = ("Queued.", "已加入队列。");
pub const PAUSED: Words = (
    "Messages wait in the queue. Write again to go on with them, or send /stop to drop them.",
    "队列中还有消息。再发一条消息即可继续，发送 /stop 则全部丢弃。",
);
pub const NOTHING_RUNS: Words = ("Nothing is running.", "当前没有任务在运行。");
pub const DROPPED: Words = ("The queue is dropped.", "已清空队列。");
pub const NO_SESSION: Words = ("There is no session yet.", "还没有会话。");
pub const SWITCHED: Words = ("Switched to ", "已切换到 ");
pub const HOW_TO_SWITCH: Words = (
    "Send /switch NUMBER for a session, or /switch HARNESS to hand the task over, as in /switch codex.",
    "发送 /switch 编号 可切换会话；发送 /switch 智能体（如 /switch codex）可把任务交给它。",
);
pub const IDLE: Words = ("Idle", "空闲");
pub const RUNNING: Words = ("Running", "运行中");
pub const WAITING: Words = ("Waiting for an answer", "等待答复");
pub const IN_QUEUE: Words = ("Queued: ", "队列中：");
pub const DONE: Words = ("Done.", "已完成。");
pub const STOPPED: Words = ("Stopped.", "已停止。");
pub const FAILED: Words = ("The turn failed: ", "本轮失败：");
pub const INTERRUPTED: Words = ("Reins ended while the turn ran.", "本轮运行期间 Reins 退出了。");

pub const APPROVAL: Words = ("Approval needed", "需要批准");
pub const PLAN: Words = ("Carry out this plan?", "要执行这个计划吗？");
pub const QUESTION: Words = ("A question", "有问题需要回答");
pub const SEVERAL: Words = (" (several may be chosen)", "（可多选）");
pub const ALLOW: Words = ("Allow", "允许");
pub const DENY: Words = ("Deny", "拒绝");
pub const HOW_TO_APPROVE: Words = ("Reply /allow TAG or /deny TAG", "请回复 /allow TAG 或 /deny TAG");
pub const ONLY_DENY: Words = (
    "Not all of it could be shown, so it cannot be allowed from here. Use Reins, or reply /deny TAG",
    "内容未能完整显示，无法在这里允许。请在 Reins 中处理，或回复 /deny TAG",
);
pub const HOW_TO_ANSWER: Words = (
    "Reply /answer TAG and a number or your own words, or /deny TAG",
    "请回复 /answer TAG 加编号或你的回答，或 /deny TAG",
);
pub const BETWEEN_ANSWERS: Words = ("Put | between the answers.", "多个回答之间用 | 分隔。");
pub const STILL_WAITING: Words = ("Requests that wait: ", "等待答复的请求：");
pub const TOO_LATE: Words = ("No request with that tag waits here.", "这里没有等待答复的该编号请求。");
pub const ALLOWED: Words = ("Allowed: ", "已允许：");
pub const DENIED: Words = ("Denied: ", "已拒绝：");
pub const ANSWERED: Words = ("Answered: ", "已回答：");
