//! Memory on the bridge. Neither tool takes a project: it is always the caller's.

use std::path::Path;
use std::sync::{Arc, Weak};

use futures::future::BoxFuture;
use reins_library::memory::{ProjectKey, Proposal, is_untrusted, tools};
use reins_protocol::{ErrorCode, MemoryMode, ReinsError, Result, Session};
use reins_session::bridge::{Caller, Tool, ToolSpec, text_argument};
use serde_json::Value;

use super::source_of;
use crate::{Kernel, SESSION_VARIABLE, Shared, blocking};

struct MemoryTool {
    /// The kernel keeps threads, so a thread must not keep the kernel.
    kernel: Weak<Shared>,
    proposes: bool,
}

impl Tool for MemoryTool {
    fn spec(&self) -> ToolSpec {
        if self.proposes { tools::propose_spec() } else { tools::search_spec() }
    }

    fn call(&self, caller: Caller, arguments: Value) -> BoxFuture<'static, Result<String>> {
        let (shared, proposes) = (self.kernel.upgrade(), self.proposes);
        Box::pin(async move {
            let shared = shared.ok_or_else(|| ReinsError::new(ErrorCode::Disconnected, "Reins is closing"))?;
            let kernel = Kernel { shared, local_only: false };
            if kernel.memory_settings().await.mode == MemoryMode::Off {
                return Err(ReinsError::new(ErrorCode::Unsupported, "The user has switched memory off"));
            }
            let session = caller.store.session(&caller.session).await?;
            match proposes {
                true => kernel.propose_for(&session, &arguments).await,
                false => kernel.search_for(session, &arguments).await,
            }
        })
    }
}

impl Kernel {
    pub(crate) async fn memory_tools(&self) -> Vec<Arc<dyn Tool>> {
        if self.memory_settings().await.mode == MemoryMode::Off {
            return Vec::new();
        }
        let tool = |proposes| Arc::new(MemoryTool { kernel: Arc::downgrade(&self.shared), proposes }) as Arc<dyn Tool>;
        vec![tool(false), tool(true)]
    }

    async fn search_for(&self, session: Session, arguments: &Value) -> Result<String> {
        let (memory, query) = (self.memory(), text_argument(arguments, "query")?.unwrap_or_default().to_owned());
        blocking(move || Ok(memory.search_for_model(&ProjectKey::of(Path::new(&session.cwd)), &query))).await
    }

    async fn propose_for(&self, session: &Session, arguments: &Value) -> Result<String> {
        let content = tools::draft_of(arguments)?;
        // If a harness ran this `reins`, the prompts are that harness's and not the user's.
        let is_nested = self.shared.options.environment.get(SESSION_VARIABLE).is_some();
        let was_briefed = self.may_know_of_long_tasks(session).await?;
        let untrusted = is_nested || is_untrusted(self.store(), session, &content, was_briefed).await?;
        let proposal = Proposal { content, source: source_of(session), untrusted };
        Ok(tools::reply_to(&self.memory_propose(&session.cwd, proposal).await?).to_owned())
    }
}
