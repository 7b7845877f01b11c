//! Commands about role templates, which are files in the home's `roles` folder.

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, ReinsError, Result, Role};
use reins_tasks::roles;

use crate::{Kernel, blocking};

impl Kernel {
    pub async fn role_list(&self) -> Result<Vec<Role>> {
        let folder = self.roles_folder();
        blocking(move || roles::list(&folder)).await
    }

    /// A role that can be used, by its name in any letter case.
    pub async fn role_get(&self, name: &str) -> Result<Role> {
        let (folder, name) = (self.roles_folder(), name.to_owned());
        blocking(move || roles::find(&folder, &name)).await
    }

    pub async fn role_save(&self, name: String, text: Option<String>, was: Option<String>) -> Result<()> {
        let folder = self.roles_folder();
        blocking(move || save(&folder, &name.trim().to_lowercase(), text.as_deref(), was.as_deref())).await
    }

    fn roles_folder(&self) -> PathBuf {
        self.shared.options.home.join("roles")
    }
}

fn save(folder: &Path, name: &str, text: Option<&str>, was: Option<&str>) -> Result<()> {
    text.map(|text| roles::draft(name, text)).transpose()?;
    let known = roles::list(folder)?.into_iter().find(|role| role.name == name);
    match (&known, was) {
        (Some(_), None) => {
            return Err(ReinsError::new(ErrorCode::Exists, format!("There is already a role {name:?}"))
                .hint("Choose another name, or edit that role."));
        }
        (Some(role), Some(was)) if role.text != was => {
            return Err(ReinsError::new(
                ErrorCode::TooLate,
                format!("The role {name:?} has changed since it was read"),
            )
            .hint("Copy your text, and open the role again."));
        }
        _ => {}
    }
    let existing = known.and_then(|role| role.path).map(PathBuf::from);
    let path = existing.clone().unwrap_or_else(|| folder.join(format!("{name}.md")));
    let backup = path.with_extension("md.bak");
    let write = || match text {
        None => existing.as_ref().map_or(Ok(()), |path| fs::rename(path, &backup)),
        Some(text) => {
            fs::create_dir_all(folder)?;
            existing.as_ref().map(|path| reins_disk::write_whole(&backup, &fs::read(path)?)).transpose()?;
            // A link into the user's dotfiles stays one.
            reins_disk::write_whole(&fs::canonicalize(&path).unwrap_or_else(|_| path.clone()), text.as_bytes())
        }
    };
    write().map_err(|error| ReinsError::io(format_args!("write {}", path.display()), &error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_is_saved_and_reset_and_nothing_is_lost() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("roles");
        let text = || roles::find(&folder, "tester").unwrap().text;
        let stock = text();
        let refusal = |text, was| save(&folder, "tester", Some(text), was).unwrap_err().code;
        assert_eq!(refusal("Fuzz.", None), ErrorCode::Exists);
        assert_eq!(refusal("Fuzz.", Some("An older text")), ErrorCode::TooLate);
        assert_eq!(refusal("---\nFuzz.", Some(&stock)), ErrorCode::Invalid);

        save(&folder, "tester", Some("Fuzz."), Some(&stock)).unwrap();
        assert_eq!(text(), "Fuzz.");
        save(&folder, "tester", None, Some("Fuzz.")).unwrap();
        assert_eq!(text(), stock);
        assert_eq!(fs::read_to_string(folder.join("tester.md.bak")).unwrap(), "Fuzz.");
    }
}
