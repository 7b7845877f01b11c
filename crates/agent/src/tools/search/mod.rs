//! Finding files by name and by content.

mod glob;
mod grep;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};

use super::Tool;
use super::project::Project;

pub fn tools(project: &Project) -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(glob::Glob(project.clone())), Arc::new(grep::Grep(project.clone()))]
}

/// A pattern for paths below a folder. As in an ignore file, one without a slash matches names at any depth.
struct PathPattern(GlobSet);

impl PathPattern {
    fn new(written: &str, scope: &Path) -> Result<Self, String> {
        let pattern = match Path::new(written).strip_prefix(scope) {
            Ok(inside) => inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            Err(_) if Path::new(written).has_root() || written.starts_with("../") || written.starts_with("~/") => {
                return Err("A pattern starts from the folder that is searched. Give that folder as path.".to_owned());
            }
            Err(_) if written.contains('/') => written.trim_start_matches("./").to_owned(),
            Err(_) => format!("**/{written}"),
        };
        let pattern = if pattern.ends_with('/') { pattern + "**" } else { pattern };
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build().and_then(|glob| GlobSet::new([glob]));
        Ok(Self(glob.map_err(|error| format!("{written} is not a valid glob: {}.", error.kind()))?))
    }

    fn matches(&self, file: &Path, scope: &Path) -> bool {
        let start = if file == scope { scope.parent().unwrap_or(scope) } else { scope };
        self.0.is_match(file.strip_prefix(start).unwrap_or(file))
    }
}
