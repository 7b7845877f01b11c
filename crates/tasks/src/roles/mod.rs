//! Templates for a team's members. Four are built in; a Markdown file in the roles folder replaces one, or adds one.

mod parse;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::Path;

use reins_protocol::{ErrorCode, ReinsError, Result, Role};

use self::parse::{parse, problem};

const BUILT_IN: [(&str, &str); 4] = [
    ("architect", include_str!("built_in/architect.md")),
    ("implementer", include_str!("built_in/implementer.md")),
    ("tester", include_str!("built_in/tester.md")),
    ("reviewer", include_str!("built_in/reviewer.md")),
];
const MAX_BYTES: usize = 16 << 10;
const MAX_FILES: usize = 100;
const MAX_NAME: usize = 32;
const NAME_RULE: &str = "A role's name has 1 to 32 letters, digits, spaces, `-` or `_`";

/// The built-in roles in their order, then the user's own by name. A broken file is among them, with its problem.
pub fn list(folder: &Path) -> Result<Vec<Role>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        entries => Some(entries.map_err(|error| ReinsError::io(format_args!("read {}", folder.display()), &error))?),
    };
    let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = paths.filter_map(|path| Some((name_of(&path)?, path))).take(MAX_FILES + 1).collect();
    if files.len() > MAX_FILES {
        return Err(ReinsError::invalid(format!("{} has more than {MAX_FILES} roles", folder.display()))
            .hint("Move those that you do not use to another folder."));
    }
    files.sort();
    let mut roles: Vec<_> = BUILT_IN.iter().map(|(name, text)| from_bytes(name, text.as_bytes())).collect();
    for (name, path) in files {
        let role = from_file(&name, &path);
        match roles.iter_mut().find(|known| known.name == name) {
            Some(known) if known.path.is_some() => {
                known.problem = Some(problem(None, format!("{} has the same name; remove one", path.display())));
            }
            Some(known) => *known = role,
            None => roles.push(role),
        }
    }
    Ok(roles)
}

/// A role that can be used.
pub fn find(folder: &Path, name: &str) -> Result<Role> {
    let mut roles = list(folder)?;
    let wanted = name.trim().to_lowercase();
    let Some(index) = roles.iter().position(|role| role.name == wanted) else {
        let names: Vec<_> = roles.iter().filter(|role| role.problem.is_none()).map(|role| role.name.as_str()).collect();
        return Err(ReinsError::new(ErrorCode::NotFound, format!("There is no role {wanted:?}"))
            .hint(format!("The roles are: {}.", names.join(", "))));
    };
    usable(roles.swap_remove(index)).map_err(|error| error.hint("Correct the file. Reins has not changed it."))
}

/// The role that this text would be, if it may be saved under that name.
pub fn draft(name: &str, text: &str) -> Result<Role> {
    usable(from_bytes(&name.trim().to_lowercase(), text.as_bytes()))
}

fn usable(role: Role) -> Result<Role> {
    let Some(problem) = &role.problem else { return Ok(role) };
    let place = role.path.clone().unwrap_or_else(|| format!("The role {:?}", reins_protocol::title_of(&role.name)));
    let line = problem.line.map(|line| format!(", line {line}")).unwrap_or_default();
    Err(ReinsError::invalid(format!("{place}{line}: {}", problem.message)))
}

/// Editors' hidden files and backups are not roles.
fn name_of(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    Some(name.strip_suffix(".md").filter(|name| !name.starts_with('.'))?.trim().to_owned())
}

fn from_file(name: &str, path: &Path) -> Role {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for ever.
    let read = match path.is_file() {
        true => fs::File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)),
        false => Err(std::io::Error::other("it is not a plain file")),
    };
    let mut role = from_bytes(name, &bytes);
    role.path = Some(path.to_string_lossy().into_owned());
    if let Err(error) = read {
        role.problem = Some(problem(None, format!("It cannot be read: {error}")));
    }
    role
}

fn from_bytes(name: &str, bytes: &[u8]) -> Role {
    // A mark at the start chooses UTF-16 instead.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let mut role = Role {
        name: name.to_owned(),
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
        built_in: BUILT_IN.iter().any(|(known, _)| *known == name),
        ..Role::default()
    };
    let is_name = (1..=MAX_NAME).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    role.problem = if !is_name {
        Some(problem(None, NAME_RULE))
    } else if bytes.len() > MAX_BYTES {
        Some(problem(None, format!("It is over {} KB", MAX_BYTES >> 10)))
    } else if is_malformed {
        let line = role.text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        Some(problem(line, "This is not UTF-8; save the file with that encoding"))
    } else {
        parse(&mut role).err()
    };
    role
}
