//! Between the paths that a model writes and those on disk.

use std::path::{Path, PathBuf};

use reins_process::Launch;

#[derive(Clone)]
pub struct Project {
    root: PathBuf,
    home: Option<PathBuf>,
}

impl Project {
    pub fn new(launch: &Launch) -> Self {
        Self { root: launch.cwd.clone(), home: launch.env.home() }
    }

    /// Makes a path absolute without looking at the disk. `..` stays, because its meaning depends on links.
    pub fn resolve(&self, written: &str) -> Result<PathBuf, String> {
        if written.is_empty() || written.contains('\0') {
            return Err("Give a path, from the project's folder or absolute.".to_owned());
        }
        let path = match (Path::new(written).strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.root.join(written),
        };
        if reins_disk::is_elsewhere(&path, &self.root) {
            return Err(format!("{written} is a network or device path outside the project, and cannot be used."));
        }
        Ok(path.components().collect())
    }

    /// Whether the path is in the project, and the project's folder has been moved or deleted.
    pub fn is_gone_around(&self, path: &Path) -> bool {
        path.starts_with(&self.root) && !self.root.is_dir()
    }

    /// Where a search starts: the project's folder, unless the model names a place.
    pub fn scope(&self, written: Option<&str>) -> Result<PathBuf, String> {
        self.resolve(written.filter(|written| !written.is_empty()).unwrap_or("."))
    }

    /// From the project's folder if the path is in it.
    pub fn label(&self, path: &Path) -> String {
        match path.strip_prefix(&self.root) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
            Ok(inside) => inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            Err(_) => path.to_string_lossy().into_owned(),
        }
    }
}
