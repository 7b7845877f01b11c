//! Environment variables as a value, so that nothing needs to read or change the process's own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// The variables that a child is given. Cheap to clone; names ignore case on Windows.
#[derive(Clone)]
pub struct Environment {
    /// Each name as spelled, and its value, under the name's [`key`].
    vars: Arc<BTreeMap<OsString, (OsString, OsString)>>,
}

impl Environment {
    /// What this process was started with.
    pub fn current() -> Self {
        Self::from_vars(std::env::vars_os())
    }

    /// Exactly these variables. The last of two with one name wins.
    pub fn from_vars(vars: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Self {
        vars.into_iter().fold(Self { vars: Arc::default() }, |env, (name, value)| env.with(name, value))
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.vars.get(&key(name.as_ref())).map(|(_, value)| value.as_os_str())
    }

    #[must_use]
    pub fn with(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        let name = name.into();
        Arc::make_mut(&mut self.vars).insert(key(&name), (name, value.into()));
        self
    }

    #[must_use]
    pub fn without(mut self, name: &str) -> Self {
        Arc::make_mut(&mut self.vars).remove(&key(name.as_ref()));
        self
    }

    /// Every name and value, for starting a program that is not supervised.
    pub fn vars(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.vars.values().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// `HOME`; on Windows, `USERPROFILE` comes first.
    pub fn home(&self) -> Option<PathBuf> {
        let profile = if cfg!(windows) { self.folder("USERPROFILE") } else { None };
        profile.or_else(|| self.folder("HOME"))
    }

    /// The environment that `SHELL` has after reading its login and interactive files, starting from this one.
    ///
    /// An app opened from a dock has none of the paths, keys and proxies that those files set. If the shell fails or
    /// takes longer than `timeout`, that is logged and this environment is returned, as it always is on Windows.
    pub async fn with_login_shell(self, supervisor: &Path, timeout: Duration) -> Self {
        crate::platform::login_environment(&self, supervisor, timeout).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "could not read the login shell's environment; using the inherited one");
            self
        })
    }

    /// The folder that a variable names. An empty value counts as unset.
    pub(crate) fn folder(&self, name: &str) -> Option<PathBuf> {
        self.get(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    pub(crate) fn path(&self) -> Vec<PathBuf> {
        self.folder("PATH").map(|path| std::env::split_paths(&path).collect()).unwrap_or_default()
    }

    /// Keeps the old `PATH` if a folder's name contains the separator.
    pub(crate) fn with_path(self, folders: Vec<PathBuf>) -> Self {
        match std::env::join_paths(folders) {
            Ok(path) => self.with("PATH", path),
            Err(_) => self,
        }
    }
}

fn key(name: &OsStr) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.to_owned() }
}

/// Values are left out because keys live in them.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Environment({} variables)", self.vars.len())
    }
}
