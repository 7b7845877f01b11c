//! DeepSeek Harness from version 0.1.2, by its source. Its row is in `drivers/dsh`, whose plugin makes it ask.

use std::path::Path;
use std::sync::Arc;

use reins_protocol::{SessionConfig, ToolCall};

use crate::Driver;
use crate::drivers::access::Verdict;
use crate::drivers::acp::profile::Profile;
use crate::drivers::acp::tool::Tool;
use crate::drivers::dsh::TOOLS;

pub fn driver() -> Arc<dyn Driver> {
    crate::drivers::acp::driver(&Dsh)
}

pub struct Dsh;

impl Profile for Dsh {
    /// Every call is of the kind `other`, with the tool's name as its title.
    fn describe(&self, tool: &Tool) -> Option<ToolCall> {
        Some(TOOLS.describe(&tool.first_title, &tool.input, None))
    }

    fn verdict(&self, tool: &Tool, config: &SessionConfig, project: &Path) -> Option<Verdict> {
        Some(TOOLS.verdict(&self.describe(tool)?, &tool.input, config, project))
    }
}

#[cfg(test)]
mod tests {
    use reins_protocol::Access;
    use serde_json::json;

    use super::*;
    use crate::drivers::acp::tests::{ask, running};
    use crate::drivers::dsh::harness;

    #[test]
    fn calls_are_known_by_their_titles() {
        let mut rig = running((harness, &Dsh), |spec| spec.config.access = Access::Ask);
        ask(&mut rig, &json!({"toolCallId": "a", "title": "todo_write", "rawInput": {"todos": []}}));
        assert_eq!(rig.replies()[0]["outcome"]["optionId"], "yes");

        let input = json!({"command": "make", "description": "Only looks"});
        ask(&mut rig, &json!({"toolCallId": "b", "title": "bash", "kind": "other", "rawInput": input}));
        assert!(rig.transcript().contains(r#"approval Command bash "make" scope="command make""#));
    }
}
