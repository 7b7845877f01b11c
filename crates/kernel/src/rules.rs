//! Commands about the rules, what a thread is told of them, and the tool that reads their documents.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::BoxFuture;
use reins_library::rules;
use reins_protocol::{HarnessId, Result, RuleBook, RuleQuery, RulesView, SessionId};
use reins_session::bridge::{Caller, Tool, ToolSpec, text_argument};
use serde_json::{Value, json};

use crate::{Kernel, blocking};

impl Kernel {
    pub async fn rules_read(&self, cwd: Option<String>, query: Option<RuleQuery>) -> Result<RulesView> {
        let cwd = match cwd {
            Some(cwd) => Some(self.folder(&cwd).await?),
            None => None,
        };
        let book = self.rule_book(cwd.as_deref()).await?;
        blocking(move || {
            let route = query.as_ref().map(|query| rules::route(&book, query));
            Ok(RulesView { search: query.map(|query| rules::search(&book, &query.task)), route, book })
        })
        .await
    }

    pub async fn rules_save(&self, name: String, text: Option<String>, was: Option<String>) -> Result<()> {
        let home = self.shared.options.home.clone();
        blocking(move || rules::save(&home, &name, text.as_deref(), was.as_deref())).await
    }

    async fn rule_book(&self, cwd: Option<&str>) -> Result<RuleBook> {
        let (home, cwd) = (self.shared.options.home.clone(), cwd.map(PathBuf::from));
        let defaults_on = self.settings().await.default_rules;
        blocking(move || Ok(rules::read(&home, cwd.as_deref(), defaults_on))).await
    }

    /// The body of the block for harnesses' own files. With `write`, the built-in documents that it names are written.
    pub(crate) async fn installed_rules(&self, write: bool) -> Result<String> {
        let (home, book) = (self.shared.options.home.clone(), self.rule_book(None).await?);
        let text = rules::installed_text(&home, &book)?;
        if write {
            blocking(move || rules::write_built_in(&home, &book)).await?;
        }
        Ok(text)
    }

    pub(crate) async fn rules_for_thread(&self, session: &SessionId, cwd: &str, harness: &HarnessId) -> Option<String> {
        let book = self.rule_book(Some(cwd)).await.ok()?;
        let installed = rules::installed_text(&self.shared.options.home, &book).unwrap_or_default();
        let is_installed = !installed.is_empty() && self.reads_installed_rules(session, cwd, harness, &installed).await;
        rules::for_thread(&book, is_installed)
    }

    /// With no document to read, the tool would only cost tokens.
    pub(crate) async fn rules_tool(&self, cwd: &str) -> Option<Arc<dyn Tool>> {
        let reader = Reader { home: self.shared.options.home.clone(), cwd: cwd.into(), defaults_on: true };
        if self.settings().await.default_rules {
            return Some(Arc::new(reader));
        }
        let book = self.rule_book(Some(cwd)).await.ok()?;
        let has_documents = book.documents.iter().any(|document| document.is_usable());
        has_documents.then(|| Arc::new(Reader { defaults_on: false, ..reader }) as Arc<dyn Tool>)
    }
}

/// It takes a name and never a path, so it reads nothing but documents.
#[derive(Clone)]
struct Reader {
    home: PathBuf,
    cwd: PathBuf,
    /// As when the thread opened, so the documents that it was told of stay readable.
    defaults_on: bool,
}

impl Tool for Reader {
    fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: rules::TOOL,
            description: "Reads a document of the working rules by name, or lists those that suit a task.",
            parameters: json!({"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}),
            only_reads: true,
            shown: &["query"],
        }
    }

    fn call(&self, _: Caller, arguments: Value) -> BoxFuture<'static, Result<String>> {
        let Self { home, cwd, defaults_on } = self.clone();
        Box::pin(blocking(move || {
            let query = text_argument(&arguments, "query")?.unwrap_or_default();
            Ok(rules::answer(&rules::read(&home, Some(&cwd), defaults_on), query))
        }))
    }
}
