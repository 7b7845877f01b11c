//! What the text is made of. In a template, a capital letter in braces stands for a word: see `prose::fill`.

pub const NOUNS: &str = "request test error file user value session config query cache handler token response \
    index field route schema buffer client server queue worker record column event message payload header cursor \
    timeout migration invoice customer order price account payment discount address upload thumbnail locale \
    permission role webhook signature certificate socket stream batch snapshot checksum manifest bundle module \
    dependency fixture assertion parser lexer formatter scheduler transaction replica shard partition backoff \
    deadline throttle middleware serializer validator component dialog tooltip viewport breakpoint gradient ledger \
    refund coupon warehouse shipment subscription tenant quota audit heartbeat watermark tombstone semaphore";

pub const VERBS: &str = "read update check return parse load build send handle create remove validate render retry \
    merge split encode decode flush resolve reject register refresh restore migrate normalize compare sort filter \
    measure schedule cancel publish compress rotate truncate reconcile invalidate deduplicate";

pub const ADJECTIVES: &str = "new empty missing old first stale invalid shared slow optional nested duplicate expired \
    pending partial default remote temporary concurrent unsigned oversized flaky idempotent orphaned";

pub const HAN_NOUNS: &str = "请求 测试 错误 文件 用户 配置 查询 缓存 接口 数据库 索引 字段 路由 队列 日志 订单 支付 权限 组件 \
    页面 线程 事务 依赖 版本 服务器 客户端 证书 快照 发票 库存 优惠券 中间件 定时任务 连接池 消息 令牌";

pub const HAN_VERBS: &str =
    "读取 更新 检查 返回 解析 加载 构建 发送 处理 创建 删除 校验 渲染 重试 合并 拆分 刷新 恢复 迁移 回滚";

pub const ENGLISH: &[&str] = &[
    "The {A} {N} is passed to `{I}` before we {V} the {N}.",
    "I will {V} the {N} first, and then {V} each {A} {N}.",
    "This fails when the {N} is {A}, because `{I}` does not {V} it.",
    "In `{P}` the {N} has no {N}, so every call has to {V} it again.",
    "It is safer to {V} the {N} **only once**, after the {N} has been saved.",
    "There are {D} places that {V} the {A} {N}, and two of them ignore the {N}.",
    "That keeps the {N} small, but the {A} {N} still needs its own {N}.",
    "Commit {H} changed how we {V} the {N}, which explains the {A} {N}.",
    "With the {N} in place, it takes {D} ms to {V} one {N}.",
    "Nothing else uses `{T}`, so we can {V} it without touching the {N}.",
];

pub const CHINESE: &[&str] = &[
    "我先{v}{n}，再{v}相关的{n}。",
    "问题出在 `{I}`：{n}为空时没有{v}{n}。",
    "`{P}` 里的{n}每次都会重新{v}，所以{n}变慢了。",
    "建议**只{v}一次**{n}，并把结果放进{n}。",
    "一共有 {D} 处会{v}{n}，其中两处没有{v}{n}。",
    "这样改动最小，也不会影响现有的{n}和{n}。",
];

pub const PROMPTS: &[&str] = &[
    "Why does the {N} {V} the {A} {N} twice?",
    "Add a test for the {A} {N} in {P}",
    "Make {I} {V} the {N} and keep the {N}",
    "Fix the {A} {N} when we {V} a {N}",
    "帮我{v}一下{n}的{n}",
    "为什么{v}{n}之后{n}会出错？",
];

/// A language, and code in it.
pub const CODE: &[(&str, &str)] = &[
    (
        "ts",
        "export async function {I}({N}: {T}): Promise<{T}> {\n  const {N} = await {I}({N}.id, { limit: {D} });\n  if (!{N}?.{N}) throw new Error(\"The {N} is {A}\");\n  return {N}.map(({N}) => {I}({N}));\n}",
    ),
    (
        "rust",
        "pub fn {S}(&self, {N}: &{T}) -> Result<Vec<{T}>> {\n    // The {N} may be {A}.\n    let {N} = self.{S}({N}, {D})?;\n    Ok({N}.iter().filter(|{N}| {N}.is_{A}()).map({T}::from).collect())\n}",
    ),
    (
        "python",
        "def {S}({N}, {N}=None):\n    \"\"\"{V} the {A} {N}.\"\"\"\n    for {N} in {N}.{S}():\n        if {N}.{N} > {D}:\n            yield {T}({N})",
    ),
    ("sql", "SELECT {N}_id, count(*) AS total\nFROM {N}s\nWHERE {A} AND {N}_id > {D}\nGROUP BY {N}_id;"),
    ("json", "{\n  \"{N}\": \"{H}\",\n  \"{I}\": {D},\n  \"{A}\": true\n}"),
];

/// A command, and a line of its output.
pub const COMMANDS: &[(&str, &str)] = &[
    ("cargo test {N}", "test {N}::{S}_when_{A} ... ok"),
    ("npm test -- {N}", " ✓ {P} ({D} tests) {D}ms"),
    ("git log --oneline -- {P}", "{H} {V} the {A} {N}"),
    ("rg -n {I}", "{P}:{D}:  const {N} = {I}({N});"),
    ("tail {N}.log", "WARN [{T}] could not {V} {N} {H}: {A} {N} (attempt {D})"),
];
