//! `plugin.toml`: what a plugin is, what it adds, and what it asks for.

use reins_protocol::{PluginPermissions, line_at};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::permissions::{self, is_hidden};

/// The version of the interface between Reins and a module.
pub const API: i64 = 1;
const LONGEST_NAME: usize = 24;
/// Models take 64, and a harness puts up to 20 before it.
const LONGEST_TOOL_NAME: usize = 43;
const LONGEST_TEXT: usize = 1000;
const LONGEST_SCHEMA: usize = 4096;
const MOST_ENTRIES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    pub permissions: PluginPermissions,
    pub tools: Vec<Tool>,
    pub commands: Vec<Command>,
    pub limits: Limits,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    #[serde(default = "no_parameters")]
    pub parameters: Value,
    /// The sandbox then gives it no writes and no hosts, so it needs no approval.
    #[serde(default)]
    pub read_only: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Command {
    pub name: String,
    pub description: String,
    /// What may follow its name.
    pub usage: Option<String>,
}

/// For one call. A manifest may lower them.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub fuel: u64,
    pub memory_mb: u64,
    pub seconds: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { fuel: 1_000_000_000, memory_mb: 64, seconds: 20 }
    }
}

#[derive(Deserialize)]
struct Versioned {
    api: i64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "api")]
    _api: i64,
    name: String,
    version: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    permissions: permissions::Written,
    #[serde(default)]
    tool: Vec<Tool>,
    #[serde(default)]
    command: Vec<Command>,
    #[serde(default)]
    limits: Limits,
}

fn no_parameters() -> Value {
    json!({"type": "object", "properties": {}})
}

impl Manifest {
    /// The error says what is wrong, with its line if the mistake is one of form.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        if is_garbled {
            return Err("it is not saved as UTF-8".to_owned());
        }
        let located = |error: toml_edit::de::Error| {
            let line = line_at(&*text, error.span().map_or(0, |span| span.start));
            format!("line {line}: {}", error.message().trim())
        };
        // First, since a later version may have keys that this one does not know.
        let Versioned { api } = toml_edit::de::from_str(&text).map_err(located)?;
        if api != API {
            return Err(format!("it is written for `api = {api}`, and this Reins has only version {API}"));
        }
        let written: Written = toml_edit::de::from_str(&text).map_err(located)?;
        let mut manifest = Self {
            name: name_of(&written.name, '-')?,
            version: line_of("version", &written.version, 40)?,
            description: line_of("description", &written.description, LONGEST_TEXT)?,
            permissions: written.permissions.checked()?,
            tools: written.tool,
            commands: written.command,
            limits: written.limits,
        };
        manifest.tidy_entries()?;
        manifest.check_limits()?;
        Ok(manifest)
    }

    /// What a harness calls a tool. A plugin's name has no underscore, so no two plugins can make the same.
    pub fn offered_as(&self, tool: &Tool) -> String {
        format!("plugin_{}_{}", self.name, tool.name)
    }

    /// Whether a call of it may change something, on this machine or another.
    pub fn can_change(&self, tool: &Tool) -> bool {
        !(tool.read_only || self.permissions.write.is_empty() && self.permissions.hosts.is_empty())
    }

    fn tidy_entries(&mut self) -> Result<(), String> {
        if self.tools.len().max(self.commands.len()) > MOST_ENTRIES {
            return Err(format!("it has more than {MOST_ENTRIES} tools or commands"));
        }
        let mut names = Vec::new();
        for tool in &mut self.tools {
            tool.name = name_of(&tool.name, '_')?;
            tool.description = line_of("description", &tool.description, LONGEST_TEXT)?;
            if tool.parameters["type"] != "object" || tool.parameters.to_string().len() > LONGEST_SCHEMA {
                return Err(format!(
                    "the `parameters` of `{}` must have `type = \"object\"`, and fit in 4 KB",
                    tool.name
                ));
            }
            // Some models refuse a schema without it.
            if tool.parameters["properties"].is_null() {
                tool.parameters["properties"] = json!({});
            }
            names.push(tool.name.clone());
        }
        for command in &mut self.commands {
            command.name = name_of(&command.name, '-')?;
            command.description = line_of("description", &command.description, LONGEST_TEXT)?;
            command.usage = command.usage.as_deref().map(|usage| line_of("usage", usage, 80)).transpose()?;
            names.push(command.name.clone());
        }
        names.sort();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!("two of its tools and commands are called `{}`", pair[0]));
        }
        match self.tools.iter().map(|tool| self.offered_as(tool)).find(|name| name.len() > LONGEST_TOOL_NAME) {
            Some(name) => Err(format!("`{name}` would be over {LONGEST_TOOL_NAME} characters, which models refuse")),
            None => Ok(()),
        }
    }

    fn check_limits(&self) -> Result<(), String> {
        let (Limits { fuel, memory_mb, seconds }, most) = (self.limits, Limits::default());
        let all =
            [("fuel", fuel, most.fuel), ("memory_mb", memory_mb, most.memory_mb), ("seconds", seconds, most.seconds)];
        match all.into_iter().find(|(_, asked, most)| !(1..=*most).contains(asked)) {
            Some((key, _, most)) => Err(format!("`limits.{key}` must be from 1 to {most}")),
            None => Ok(()),
        }
    }
}

/// Words of letters and digits, in lower case, joined by `joint`. So it is also safe as a file's name.
pub fn name_of(written: &str, joint: char) -> Result<String, String> {
    let name = written.trim().to_ascii_lowercase();
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match name.len() <= LONGEST_NAME && name.split(joint).all(is_word) {
        true => Ok(name),
        false => Err(format!("the name `{written:.60}` must be up to {LONGEST_NAME} of a-z, 0-9 and single `{joint}`")),
    }
}

fn line_of(key: &str, written: &str, longest: usize) -> Result<String, String> {
    let line = written.split_whitespace().collect::<Vec<_>>().join(" ").replace(is_hidden, "");
    match line.chars().count() <= longest {
        true => Ok(line),
        false => Err(format!("a `{key}` is over {longest} characters")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::permissions::beyond;

    const HEAD: &str = "api = 1\nname = \"notes\"\nversion = \"1\"\n";

    fn parse(rest: &str) -> Result<Manifest, String> {
        Manifest::parse(format!("{HEAD}{rest}").as_bytes())
    }

    fn asking(lines: &str) -> PluginPermissions {
        parse(&format!("[permissions]\n{lines}")).unwrap().permissions
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let clean =
            parse("[permissions]\nread = ['project/我的 docs']\nhosts = ['a.example']\nevents = ['turn_ended']\n");
        let untidy = "\u{feff}api = 1\r\n\r\nname = ' Notes '\r\nversion = '1'\r\n[permissions]\r\n\
                      read = ['Project\\我的 docs\\']\r\nhosts = ['A.Example:443', 'a.example']\r\nevents = ['TURN_ENDED']";
        assert_eq!(Manifest::parse(untidy.as_bytes()).unwrap(), clean.clone().unwrap());
        let wide: Vec<u8> = untidy.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Manifest::parse(&wide), clean);
    }

    #[test]
    fn a_mistake_is_named() {
        for (rest, said) in [
            ("\n[permissions]\nreed = []", "line 6: unknown field `reed`"),
            ("[permissions]\nread = ['docs']", "must be `project`"),
            ("[permissions]\nwrite = ['project/../..']", "may not hold `..`"),
            ("[permissions]\nread = [\"~/a\\u202Eb\"]", "hidden character"),
            ("[permissions]\nhosts = ['*']", "written like"),
            ("[permissions]\nhosts = ['*.com']", "written like"),
            ("[permissions]\nhosts = ['a.example@b.example']", "written like"),
            ("[permissions]\nhosts = ['https://a.example']", "written like"),
            ("[permissions]\nsessions = 'some'", "none, calling or all"),
            ("[limits]\nmemory_mb = 65", "from 1 to 64"),
            ("[[tool]]\nname = 'a__b'\ndescription = ''", "single `_`"),
            ("[[tool]]\nname = 'a'\ndescription = ''\nparameters = 3", "type = \"object\""),
            ("[[tool]]\nname = 'a'\ndescription = ''\n[[command]]\nname = 'A'\ndescription = ''", "called `a`"),
        ] {
            let error = parse(rest).unwrap_err();
            assert!(error.contains(said), "{rest}: {error}");
        }
        assert!(Manifest::parse(b"api = 2\nnew = true").unwrap_err().contains("only version 1"));
    }

    #[test]
    fn only_what_is_new_or_wider_is_beyond_an_approval() {
        let approved = asking("read = ['~/a']\nwrite = ['project']\nhosts = ['a.example']\nsessions = 'calling'");
        assert_eq!(beyond(&asking("read = ['project', '~/a/']\nsessions = 'calling'"), &approved), None);
        for wider in [
            "write = ['~/a']",
            "read = ['~']",
            "hosts = ['*.a.example']",
            "sessions = 'all'",
            "events = ['turn_ended']",
        ] {
            assert_eq!(beyond(&asking(wider), &approved), Some(asking(wider)));
        }
    }
}
