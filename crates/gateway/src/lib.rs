//! Chat bots for Feishu and QQ.
