//! Starts the server behind a password, with Reins's plugin. No file of the user's is touched.

use std::io;

use reins_process::Launch;
use serde_json::{Value, json};

use crate::bridge::{Bridge, CALL_TIMEOUT};
use crate::drivers::guard::Plugin;

pub const USER: &str = "opencode";
const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
const NPM_RETRIES: &str = "npm_config_fetch_retries";

pub fn prepare(launch: &mut Launch, port: u16, password: &str, bridge: Option<&Bridge>) -> io::Result<Plugin> {
    let plugin = Plugin::write(include_str!("plugin.mjs"))?;
    // `--port 0` would take 4096, which the user's own server expects to find free.
    let port = port.to_string();
    launch.args.extend(["--hostname", "127.0.0.1", "--port", &port, "--no-mdns"].map(Into::into));

    bridge.iter().for_each(|bridge| bridge.avoid_proxy(launch));
    let mut variables = vec![
        ("OPENCODE_SERVER_USERNAME", USER.to_owned()),
        ("OPENCODE_SERVER_PASSWORD", password.to_owned()),
        (CONFIG, config(launch, plugin.url()?, bridge)?.to_string()),
    ];
    // Before it loads any plugin, OpenCode tries to install its plugin library. Offline, the retries take a minute.
    variables.extend(launch.env.get(NPM_RETRIES).is_none().then(|| (NPM_RETRIES, "0".to_owned())));
    let names: Vec<_> = variables.iter().map(|(name, _)| *name).collect();
    let env = launch.env.clone().with("REINS_GUARD_HIDES", names.join(" "));
    launch.env = variables.into_iter().fold(env, |env, (name, value)| env.with(name, value));
    Ok(plugin)
}

/// What the user has in the variable is kept. Our plugin comes last, so that it sees what others made of a call.
fn config(launch: &Launch, plugin: String, bridge: Option<&Bridge>) -> io::Result<Value> {
    let own = launch.env.get(CONFIG).unwrap_or_default().to_string_lossy();
    let parsed: Option<Value> = jsonc_parser::parse_to_serde_value(&own, &Default::default()).ok();
    let mut config = parsed
        .filter(|config| config.is_object() || config.is_null())
        .ok_or_else(|| io::Error::other(format!("{CONFIG} is not a JSON object; correct it or unset it")))?;
    let mut plugins = config["plugin"].as_array().cloned().unwrap_or_default();
    plugins.push(json!(plugin));
    config["plugin"] = plugins.into();
    if let Some(bridge) = bridge
        && let Some(endpoint) = bridge.endpoint()
    {
        let mut servers = config["mcp"].as_object().cloned().unwrap_or_default();
        let headers = json!({"Authorization": endpoint.authorization()});
        let timeout = CALL_TIMEOUT.as_secs() * 1000;
        let server =
            json!({"type": "remote", "url": endpoint.url, "headers": headers, "oauth": false, "timeout": timeout});
        servers.insert(bridge.server().to_owned(), server);
        config["mcp"] = servers.into();
    }
    Ok(config)
}
