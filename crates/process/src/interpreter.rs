//! Which shell runs a command line, and how it is started.

use std::path::PathBuf;

use crate::{Environment, Launch};

/// Nobody is there to page, type a password or close an editor.
const UNATTENDED: [(&str, &str); 6] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("NO_COLOR", "1"),
    ("TERM", "dumb"),
];

#[derive(Debug, PartialEq)]
pub enum Interpreter {
    Bash(PathBuf),
    Sh,
    PowerShell(PathBuf),
}

impl Interpreter {
    pub fn find(env: &Environment) -> Self {
        if cfg!(windows) { Self::on_windows(env) } else { env.find("bash").map_or(Self::Sh, Self::Bash) }
    }

    /// For a command that is written down once and run on many machines: `sh`, where there is one.
    pub fn plain(env: &Environment) -> Self {
        if cfg!(windows) { Self::on_windows(env) } else { Self::Sh }
    }

    /// The `bash` on Windows's `PATH` is usually WSL's, which sees other files, so Git's is looked for beside Git.
    fn on_windows(env: &Environment) -> Self {
        let git = env.find("git");
        let beside_git = git.iter().flat_map(|git| git.ancestors().skip(2).take(2)).map(PathBuf::from);
        let installed = [("ProgramFiles", "Git"), ("LOCALAPPDATA", "Programs/Git")]
            .into_iter()
            .filter_map(|(variable, folder)| Some(PathBuf::from(env.get(variable)?).join(folder)));
        let bash = beside_git.chain(installed).map(|folder| folder.join("bin/bash.exe")).find(|bash| bash.is_file());
        bash.map_or_else(|| Self::PowerShell(env.find("pwsh").unwrap_or_else(|| "powershell".into())), Self::Bash)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Bash(_) => "bash",
            Self::Sh => "sh",
            Self::PowerShell(_) => "PowerShell",
        }
    }

    /// The shell itself joins stderr to stdout, which is the only way to keep their order.
    pub fn launch(&self, line: &str, thread: &Launch) -> Launch {
        // Not a closed pipe: ripgrep and others would search that in place of the folder.
        let posix = || format!("exec </dev/null 2>&1; {line}");
        let (program, flags, script): (_, &[&str], _) = match self {
            Self::Bash(program) => (program.clone(), &["--norc", "-c"], posix()),
            Self::Sh => ("/bin/sh".into(), &["-c"], posix()),
            Self::PowerShell(program) => (
                program.clone(),
                &["-NoProfile", "-NonInteractive", "-Command"],
                format!(
                    "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); & {{\n{line}\n}} 2>&1 | \
                     Out-String -Stream; if ($null -ne $LASTEXITCODE) {{ exit $LASTEXITCODE }}; \
                     exit [int]($Error.Count -gt 0)"
                ),
            ),
        };
        Launch {
            program,
            args: flags.iter().map(|flag| (*flag).into()).chain([script.into()]).collect(),
            cwd: thread.cwd.clone(),
            env: UNATTENDED.into_iter().fold(thread.env.clone(), |env, (name, value)| env.with(name, value)),
            supervisor: thread.supervisor.clone(),
        }
    }

    /// For a command that reads stdin, and whose stdout is told from its stderr.
    pub fn launch_piped(&self, line: &str, place: &Launch) -> Launch {
        let mut launch = self.launch("", place);
        launch.args.pop();
        launch.args.push(match self {
            Self::Bash(_) | Self::Sh => line.into(),
            Self::PowerShell(_) => format!(
                "[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new(); {line}\n\
                 if ($null -ne $LASTEXITCODE) {{ exit $LASTEXITCODE }}; exit [int]($Error.Count -gt 0)"
            )
            .into(),
        });
        launch
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_gets_git_bash_and_otherwise_powershell() {
        let programs = tempfile::tempdir().unwrap();
        let env = Environment::from_vars([("ProgramFiles", programs.path())]);
        assert_eq!(Interpreter::on_windows(&env).name(), "PowerShell");
        let bash = programs.path().join("Git/bin/bash.exe");
        std::fs::create_dir_all(bash.parent().unwrap()).unwrap();
        std::fs::write(&bash, "").unwrap();
        assert_eq!(Interpreter::on_windows(&env), Interpreter::Bash(bash));
    }
}
