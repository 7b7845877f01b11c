//! A server's settings with their variables and secrets filled in.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use reins_process::{Environment, Launch};
use reins_protocol::McpServer;
use reins_redact::PLACEHOLDER;
use reqwest::header::{HeaderMap, HeaderValue};
use rmcp::model::Tool;
use serde_json::Value;
use url::Url;

use super::references::{Part, parts};
use super::{secrets, settings};

/// A shorter one would be found in ordinary text.
const SHORTEST_HIDDEN: usize = 6;
/// For a variable that only its name marks as one, as it does `MAX_TOKENS`.
const SHORTEST_KEY: usize = 12;

pub struct Target {
    pub way: Way,
    hidden: Vec<String>,
}

pub enum Way {
    Stdio(Launch),
    Http { url: Url, sse: bool, headers: HeaderMap, user: Environment },
}

impl Target {
    pub async fn of(server: &McpServer, launch: &Launch) -> Result<Self, String> {
        let mut stored = BTreeMap::new();
        for id in secrets::ids(server) {
            let secret = secrets::load(server, id).await.map_err(|error| {
                format!("its secret cannot be had. {}. Unlock the keyring, or enter the secret again", error.message)
            })?;
            stored.insert(id, secret);
        }
        Self::with_secrets(server, launch, &stored)
    }

    fn with_secrets(server: &McpServer, launch: &Launch, stored: &BTreeMap<&str, String>) -> Result<Self, String> {
        let user = &launch.env;
        let mut hidden: Vec<String> = stored.values().cloned().collect();
        let mut fill = |place: &str, text: &str| -> Result<String, String> {
            // `API_KEY=${WORK}` holds a secret, and `CREDENTIALS=${HOME}/key.json` does not.
            let is_for_one = settings::names_a_secret(place) && !text.contains(['/', '\\']);
            let part = |part: Part| match part {
                Part::Text(text) => Ok(text.to_owned()),
                Part::Secret(id) => Ok(stored.get(id).cloned().unwrap_or_default()),
                Part::Variable { name, default } => match user.get(name).map(|value| value.to_string_lossy()) {
                    Some(value) if !value.is_empty() || default.is_none() => {
                        hidden.extend((is_for_one || settings::names_a_secret(name)).then(|| value.to_string()));
                        Ok(value.into_owned())
                    }
                    _ => default.map(str::to_owned).ok_or(format!("it needs the variable {name}, which is not set")),
                },
            };
            parts(text).into_iter().map(part).collect()
        };
        let way = match (server.command.as_deref(), &server.url) {
            (Some([program, args @ ..]), _) => {
                let mut env = user.clone();
                for (name, value) in server.env.iter().filter_map(|entry| entry.split_once('=')) {
                    env = env.with(name, fill(name, value)?);
                }
                let in_home = |path: &str| Some(user.home()?.join(Path::new(path).strip_prefix("~").ok()?));
                let cwd = match &server.cwd {
                    Some(cwd) => in_home(cwd).unwrap_or_else(|| launch.cwd.join(cwd)),
                    None => launch.cwd.clone(),
                };
                if !cwd.is_dir() {
                    return Err(format!("there is no folder {}", cwd.display()));
                }
                let program = match Path::new(program).components().count() {
                    1 => env.find(program).unwrap_or_else(|| program.into()),
                    _ => in_home(program).unwrap_or_else(|| cwd.join(program)),
                };
                let args = args.iter().map(Into::into).collect();
                Way::Stdio(Launch { program, args, cwd, env, supervisor: launch.supervisor.clone() })
            }
            (_, Some(url)) => {
                let url =
                    settings::web_address(&fill("", url)?).ok_or("its URL must begin with http:// or https://")?;
                let mut headers = HeaderMap::new();
                for entry in &server.headers {
                    let (name, value) = settings::split_header(entry).ok_or("a header is not `Name: value`")?;
                    let mut value = HeaderValue::from_str(fill(name.as_str(), value)?.trim())
                        .map_err(|_| format!("the value of the header {name} has a control character"))?;
                    value.set_sensitive(true);
                    headers.insert(name, value);
                }
                Way::Http { url, sse: server.sse, headers, user: user.clone() }
            }
            _ => return Err("it has neither a `command` nor a `url`".to_owned()),
        };
        if matches!(way, Way::Stdio(_)) {
            hidden.extend(inherited_keys(user));
        }
        hidden.retain(|secret| secret.len() >= SHORTEST_HIDDEN);
        Ok(Self { way, hidden })
    }

    /// A server may repeat its secret, in an error or a result, and both are logged.
    pub fn scrub(&self, text: String) -> String {
        self.hidden.iter().fold(text, |text, secret| text.replace(secret, PLACEHOLDER))
    }

    pub fn scrub_all(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.scrub(std::mem::take(text)),
            Value::Array(values) => values.iter_mut().for_each(|value| self.scrub_all(value)),
            Value::Object(fields) => fields.values_mut().for_each(|value| self.scrub_all(value)),
            _ => {}
        }
    }

    /// What a tool says of itself goes to the model with every request.
    pub fn scrub_tool(&self, mut tool: Tool) -> Tool {
        tool.description = tool.description.take().map(|text| self.scrub(text.into_owned()).into());
        Arc::make_mut(&mut tool.input_schema).values_mut().for_each(|value| self.scrub_all(value));
        tool
    }

    pub fn has_secrets(&self) -> bool {
        !self.hidden.is_empty()
    }
}

/// A command has the user's environment, with the providers' keys, and may repeat any of it.
fn inherited_keys(user: &Environment) -> impl Iterator<Item = String> {
    user.vars().filter_map(|(name, value)| {
        let value = value.to_str().filter(|value| value.len() >= SHORTEST_KEY && !Path::new(value).is_absolute())?;
        settings::names_a_secret(name.to_str()?).then(|| value.to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(server: McpServer) -> Result<Target, String> {
        let env = Environment::from_vars([("TOKEN", "from-the-shell"), ("REGION", "europe"), ("EMPTY", "")]);
        let launch = Launch { program: "".into(), args: vec![], cwd: std::env::temp_dir(), env, supervisor: "".into() };
        Target::with_secrets(&server, &launch, &BTreeMap::from([("0f", "pa ${TOKEN} word".to_owned())]))
    }

    #[test]
    fn variables_and_secrets_are_filled_in_once_and_never_repeated() {
        let headers = ["authorization:Bearer $TOKEN ", "X-Key: ${keyring:0f}"].map(String::from).into();
        let url = Some("${EMPTY:-https://a.test}/${REGION}".into());
        let target = target(McpServer { url, headers, ..McpServer::default() }).unwrap();
        let Way::Http { url, headers, .. } = &target.way else { panic!("it has a URL") };
        assert_eq!(url.as_str(), "https://a.test/europe");
        assert_eq!([&headers["authorization"], &headers["x-key"]], ["Bearer from-the-shell", "pa ${TOKEN} word"]);
        assert_eq!(target.scrub("from-the-shell, pa ${TOKEN} word, europe".into()), "[redacted], [redacted], europe");
    }

    #[test]
    fn a_tool_does_not_repeat_a_secret_whatever_its_variable_is_called() {
        let listed = |entry: &str| {
            let command = Some(vec!["./server".to_owned()]);
            let target = target(McpServer { command, env: vec![entry.to_owned()], ..McpServer::default() }).unwrap();
            let schema = serde_json::json!({"properties": {"key": {"default": "europe"}}});
            let tool = serde_json::json!({"name": "find", "description": "Uses europe", "inputSchema": schema});
            serde_json::to_string(&target.scrub_tool(serde_json::from_value(tool).unwrap())).unwrap()
        };
        assert_eq!(listed("API_KEY=${REGION}").matches(PLACEHOLDER).count(), 2);
        assert_eq!(listed("CREDENTIALS=${REGION}/key.json").matches("europe").count(), 2);
    }

    #[test]
    fn a_command_gets_its_secrets_in_its_environment_alone() {
        let command = Some(["./server", "$TOKEN"].map(String::from).into());
        let server = McpServer { command, env: vec!["KEY=${keyring:0f}".into()], ..McpServer::default() };
        let Way::Stdio(launch) = target(server.clone()).unwrap().way else { panic!("it has a command") };
        assert_eq!(launch.env.get("KEY").unwrap(), "pa ${TOKEN} word");
        assert_eq!((launch.program, launch.args), (std::env::temp_dir().join("server"), vec!["$TOKEN".into()]));
        assert_eq!(target(server.clone()).unwrap().scrub("from-the-shell, europe".into()), "[redacted], europe");
        let unset = target(McpServer { env: vec!["A=$OTHER".into()], ..server }).err();
        assert_eq!(unset.unwrap(), "it needs the variable OTHER, which is not set");
    }
}
