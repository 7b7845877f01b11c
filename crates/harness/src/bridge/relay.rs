//! The tools of the user's MCP servers, offered beside the bridge's own.
//!
//! Reins is the servers' client, so a harness sees neither their secrets nor their transports. A driver does not take
//! these tools for the bridge's own, and so judges a call like that of any other MCP tool. [`Consent`] catches a call
//! that came past it.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use reins_protocol::{ItemKind, ItemStatus, Notice, RequestKind, ToolAction, ToolCall};
use serde_json::{Map, Value, json};

use super::consent::Consent;
use super::mcp::tool_result;
use super::{Bridge, is_joined};
use crate::drivers::access;
use crate::{Command, Driver, Link, Report, ThreadError, ThreadSpec};

/// A server that takes longer to list its tools is left out, and the harness starts without it.
pub const MOST_SERVER_WAIT: Duration = Duration::from_secs(45);
/// Models take 64, and a harness puts up to 20 before it.
const MAX_NAME: usize = 43;
const HASH_DIGITS: usize = 6;

/// A tool of one of the user's servers. Dropping the last of a server's tools ends it.
pub struct ServerTool {
    pub server: String,
    /// What its server calls it.
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
    pub call: ServerCall,
}

/// Gives the result as MCP has it.
pub type ServerCall = Box<dyn Fn(Map<String, Value>) -> BoxFuture<'static, Value> + Send + Sync>;

/// The tools of the servers that started, and a warning for each that did not.
pub type StartedServers = (Vec<ServerTool>, Vec<String>);

pub(crate) struct Relayed {
    /// What the harness calls it, after the bridge's own name.
    pub offered_as: String,
    pub tool: ServerTool,
}

pub(super) struct Relay {
    tools: Vec<Arc<Relayed>>,
    consent: Arc<Consent>,
}

impl Relayed {
    /// As the built-in harness names it.
    fn shown_as(&self) -> String {
        format!("mcp__{}__{}", self.tool.server, self.tool.name)
    }

    fn is_named_in(&self, text: &str) -> bool {
        let goes_on = |rest: &str| rest.starts_with(is_name_character);
        text.match_indices(&self.offered_as).any(|(at, name)| !goes_on(&text[at + name.len()..]))
    }
}

impl Bridge {
    /// Starts the servers and only then the harness, which may not wait for a list of tools.
    pub async fn run_with_servers(
        self,
        starting: BoxFuture<'static, StartedServers>,
        driver: Arc<dyn Driver>,
        spec: ThreadSpec,
        mut link: Link,
    ) -> Result<(), ThreadError> {
        let (tools, warnings) = tokio::select! {
            started = starting => started,
            _ = &mut link.kill => return Ok(()),
            // No command comes before the thread is open, so this is its closing.
            _ = link.commands.recv() => return Ok(()),
        };
        self.offer(tools, Consent::new(&spec, link.reports.downgrade()));
        for (number, text) in warnings.into_iter().enumerate() {
            let key = format!("reins-server-{number}");
            let kind = ItemKind::Notice { notice: Notice::Warning };
            let item = |status| Report::Item { key: key.clone(), parent: None, kind: kind.clone(), status };
            let text = Report::SetText { key: key.clone(), text };
            let _ = link.reports.send(vec![item(ItemStatus::Running), text, item(ItemStatus::Completed)]).await;
        }
        driver.run(spec, link).await
    }

    pub(super) fn offer(&self, served: Vec<ServerTool>, consent: Consent) {
        let mut tools: Vec<Arc<Relayed>> = Vec::new();
        for tool in served {
            // A tool with the name of one of the bridge's own would pass unasked.
            let is_taken = |name: &str| {
                self.tools().any(|own| own.name == name) || tools.iter().any(|other| other.offered_as == name)
            };
            let offered_as = name_for(&tool, is_taken);
            tools.push(Arc::new(Relayed { offered_as, tool }));
        }
        let _ = self.0.relay.set(Relay { tools, consent: Arc::new(consent) });
    }

    pub(crate) fn relayed(&self) -> impl Iterator<Item = &Arc<Relayed>> {
        self.0.relay.get().into_iter().flat_map(|relay| &relay.tools)
    }

    /// With none, the tool is not one of these.
    pub(super) fn call_relayed(&self, name: &str, arguments: &Value) -> Option<BoxFuture<'static, Value>> {
        let relayed = self.relayed().find(|relayed| relayed.offered_as == name)?.clone();
        let (consent, arguments) = (self.0.relay.get()?.consent.clone(), arguments.clone());
        Some(Box::pin(async move {
            let arguments = match arguments {
                Value::Null => Map::new(),
                Value::Object(arguments) => arguments,
                _ => return tool_result(Err("The arguments must be a JSON object.".to_owned())),
            };
            let input = (!arguments.is_empty()).then(|| json!(arguments).to_string());
            let shown = ToolCall { name: relayed.shown_as(), input, ..ToolCall::default() };
            let call = async {
                match consent.obtain(&relayed.offered_as, shown).await {
                    Ok(()) => (relayed.tool.call)(arguments).await,
                    Err(refusal) => tool_result(Err(refusal)),
                }
            };
            tokio::select! {
                biased;
                () = consent.stopped() => tool_result(Err("The turn was stopped.".to_owned())),
                result = call => result,
            }
        }))
    }

    /// Sees each command on its way to the driver, and keeps an answer that is not the driver's.
    pub fn heed(&self, command: Command) -> Option<Command> {
        match self.0.relay.get() {
            Some(relay) => relay.consent.heed(command),
            None => Some(command),
        }
    }

    pub(super) fn tidy_relayed(&self, report: &mut Report) {
        let Some(relay) = self.0.relay.get() else { return };
        relay.consent.hear(report, |call| self.relayed_in(call).map(|relayed| relayed.offered_as.clone()));
        let (call, covered) = match report {
            Report::Item { kind: ItemKind::Tool { call }, .. } => (call, None),
            Report::Request { kind: RequestKind::Approval { call, scope, .. }, .. } => (call, scope.as_mut()),
            _ => return,
        };
        let Some(rest) = self.after_server(&call.name) else { return };
        let Some(relayed) = self.relayed().find(|relayed| is_joined(rest, &relayed.offered_as)) else { return };
        call.name = relayed.shown_as();
        // So "allow for this session" means the same from every harness: this tool, with any arguments.
        if let Some(covered) = covered {
            *covered = access::scope(&ToolCall { name: relayed.shown_as(), ..ToolCall::default() });
        }
    }

    /// The tool that a call is for. It may be named in a command line, or in the arguments of a tool that calls others.
    fn relayed_in(&self, call: &ToolCall) -> Option<&Arc<Relayed>> {
        let texts = [call.name.as_str(), call.target.as_str(), call.input.as_deref().unwrap_or_default()];
        let may_call_one = |text: &&str| match call.action {
            ToolAction::Edit => false,
            // Whoever allows a `grep` for a tool's name has not allowed the tool.
            ToolAction::Command => *text == call.name.as_str() || text.contains(" tool "),
            _ => true,
        };
        texts.into_iter().filter(may_call_one).find_map(|text| {
            self.relayed().filter(|relayed| relayed.is_named_in(text)).max_by_key(|relayed| relayed.offered_as.len())
        })
    }
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

/// `SERVER_TOOL`. One that has to be changed ends in a hash, so that it holds whatever other tools come and go. It has
/// no two underscores together, which some harnesses take for the end of a server's name.
fn name_for(ServerTool { server, name, .. }: &ServerTool, is_taken: impl Fn(&str) -> bool) -> String {
    let whole = format!("{server}_{name}");
    let words = whole.split(|character| character == '_' || !is_name_character(character));
    let mut plain = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if plain == whole && plain.len() <= MAX_NAME && !is_taken(&plain) {
        return plain;
    }
    plain.truncate(MAX_NAME - HASH_DIGITS - 1);
    let hash = blake3::hash(format!("{server}\n{name}").as_bytes()).to_hex();
    format!("{}_{}", plain.trim_end_matches('_'), &hash.as_str()[..HASH_DIGITS])
}
