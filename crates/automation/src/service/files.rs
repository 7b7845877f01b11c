//! The three formats, each with its own quoting.

use reins_protocol::{ReinsError, Result};

use super::Service;

const DESCRIPTION: &str = "Reins: schedules, chat bots and memory upkeep";

pub fn unit(Service { program, variables, .. }: &Service) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"));
    // systemd refuses these in the name of an executable, however they are quoted, and takes them in an argument.
    let start = match program.contains(['\'', '"', '\\', '$']) {
        true => format!(r#"/bin/sh -c 'exec "$$0" service run' {}"#, quoted(&program.replace('$', "$$"))),
        false => format!("{} service run", quoted(program)),
    };
    let line = |(name, value): &(String, String)| format!("Environment={}\n", quoted(&format!("{name}={value}")));
    let environment: String = variables.iter().map(line).collect();
    // With `mixed`, only Reins is told to stop, and it ends its harnesses itself.
    format!(
        "[Unit]
Description={DESCRIPTION}

[Service]
ExecStart={start}
{environment}Restart=on-failure
RestartSec=10
KillMode=mixed

[Install]
WantedBy=default.target
"
    )
}

pub fn plist(service: &Service) -> String {
    let pair = |(name, value): &(String, String)| format!("    <key>{name}</key><string>{}</string>\n", xml(value));
    let (label, program) = (service.label(), xml(&service.program));
    let environment: String = service.variables.iter().map(pair).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>{label}</string>
  <key>ProgramArguments</key>
  <array><string>{program}</string><string>service</string><string>run</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{environment}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
"#
    )
}

/// A task has no variables of its own, so they go as arguments. Task Scheduler expands `%NAME%` there and has no
/// escape for it, so `|`, which no Windows path can hold, stands for `%`.
pub fn task(Service { program, variables, user, .. }: &Service) -> Result<String> {
    if program.matches('%').count() > 1 {
        return Err(ReinsError::invalid(format!("Task Scheduler would take part of {program} for a variable"))
            .hint("Move Reins to a folder with no % in its path."));
    }
    let flag = |(name, value): &(String, String)| format!(" --env {}", argument(&format!("{name}={value}")));
    let flags = variables.iter().map(flag).collect::<String>().replace('%', "|");
    // Through a headless console, or a window would stay open for as long as it runs.
    let (arguments, user) = (xml(&format!("--headless {} service run{flags}", argument(program))), xml(user));
    Ok(format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{DESCRIPTION}</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="User">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>3</Count></RestartOnFailure>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>%SystemRoot%\System32\conhost.exe</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"#
    ))
}

/// The name and value in an `--env` that [`task`] wrote.
pub fn task_variable(flag: &str) -> Option<(&str, String)> {
    flag.split_once('=').map(|(name, value)| (name, value.replace('|', "%")))
}

/// By the rules of Windows's C runtime, where backslashes are doubled only before a quote.
fn argument(text: &str) -> String {
    let guarded = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", text.split('"').map(guarded).collect::<Vec<_>>().join("\\\""))
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
