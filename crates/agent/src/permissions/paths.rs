//! Where a path really leads, and the patterns of `read` and `edit` rules.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use super::rule::Reach;

const MAX_LINKS: u32 = 40;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

pub struct Project {
    written: PathBuf,
    pub real: PathBuf,
    ignores_case: bool,
}

pub struct Place {
    /// As the model named it, with no link followed, but starting from the project's real folder if it is in that.
    written: PathBuf,
    /// With none, its links go round in a circle.
    real: Option<PathBuf>,
    /// Where it really is in the project, if it is.
    pub inside: Option<PathBuf>,
}

impl Project {
    pub fn new(folder: &Path) -> Self {
        let real = resolve(folder).unwrap_or_else(|| folder.to_owned());
        Self { written: folder.to_owned(), ignores_case: ignores_case(&real), real }
    }

    pub fn place(&self, path: &Path) -> Place {
        let path = self.real.join(path.strip_prefix(&self.written).unwrap_or(path));
        let real = if reins_disk::is_elsewhere(&path, &self.real) { Some(without_dots(&path)) } else { resolve(&path) };
        let inside = real.as_ref().and_then(|real| real.strip_prefix(&self.real).ok()).map(Path::to_owned);
        Place { written: without_dots(&path), real, inside }
    }

    pub fn can_name_commands(&self, place: &Place) -> bool {
        let paths = place.inside.as_deref().into_iter().chain(place.written.strip_prefix(&self.real).ok());
        paths.flat_map(Path::iter).any(reins_harness::trust::can_name_commands)
            || place.inside.as_ref().is_some_and(|inside| reins_harness::trust::is_in_a_home(&self.real, inside))
    }
}

impl Place {
    pub fn name(&self) -> String {
        self.inside.as_ref().or(self.real.as_ref()).unwrap_or(&self.written).display().to_string()
    }

    pub fn real(&self) -> Option<&Path> {
        self.real.as_deref()
    }
}

/// Follows every link, even one to a file that does not exist yet, and spells what exists as the disk does.
fn resolve(path: &Path) -> Option<PathBuf> {
    if let Ok(real) = reins_disk::real_path(path) {
        return Some(real);
    }
    let walked = walk(PathBuf::new(), path, &mut 0)?;
    walked.ancestors().find_map(|existing| {
        let mut real = reins_disk::real_path(existing).ok()?;
        real.extend(walked.strip_prefix(existing).ok()?);
        Some(real)
    })
}

fn walk(mut real: PathBuf, path: &Path, links: &mut u32) -> Option<PathBuf> {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::Normal(name) => match real.join(name).read_link() {
                Ok(_) if *links == MAX_LINKS => return None,
                Ok(target) => {
                    *links += 1;
                    real = walk(real, &target, links)?;
                }
                Err(_) => real.push(reins_disk::as_opened(name)),
            },
            root => real.push(root),
        }
    }
    Some(real)
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
        plain
    })
}

/// Asks the file system for the folder under another spelling.
fn ignores_case(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    match [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter().find(|other| *other != name) {
        Some(other) => folder.with_file_name(other).exists(),
        None => cfg!(any(windows, target_os = "macos")),
    }
}

/// The pattern that matches this file of the project, and no other.
pub fn pattern_for(inside: &Path) -> Option<String> {
    let parts: Vec<_> = inside.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    let path = parts.join("/");
    if path.is_empty() || path.contains('\\') || path.trim() != path {
        return None;
    }
    let anchor = if parts.len() == 1 || path.starts_with('~') { "./" } else { "" };
    Some(format!("{anchor}{}", globset::escape(&path)))
}

/// As in `.gitignore`, a pattern with no slash matches a name at any depth, and a folder stands for all that is in it.
pub struct PathPattern {
    /// For whole paths.
    globs: Vec<GlobSet>,
    /// For a name at any depth, with the project's folder. What is above that does not count for a path in it.
    anywhere: Option<(GlobSet, PathBuf)>,
    /// What it names, if it has no wildcard.
    exact: Option<PathBuf>,
    reach: Reach,
}

impl PathPattern {
    pub fn new(pattern: &str, project: Option<&Project>, reach: Reach) -> Result<Self, String> {
        let generous = reach == Reach::Generous;
        let any_case = generous || project.is_some_and(|project| project.ignores_case);
        let compile = |glob: &str| {
            let mut builder = GlobBuilder::new(glob);
            let glob = builder.literal_separator(true).backslash_escape(false).case_insensitive(any_case).build();
            // `compile_matcher` panics where this gives an error.
            glob.and_then(|glob| GlobSet::new([glob])).map_err(|error| error.kind().to_string())
        };
        let pattern = pattern.replace('\\', "/");
        let pattern = if pattern == "/" { "/**" } else { pattern.trim_end_matches('/') };
        compile(pattern)?;
        let Some(project) = project else { return Ok(Self { globs: Vec::new(), anywhere: None, exact: None, reach }) };

        // The folders before the first wildcard are a path, which may lead through links.
        let (fixed, rest) = match pattern.find(WILDCARDS) {
            Some(wildcard) => pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1)),
            None => (pattern, ""),
        };
        let fixed = match Path::new(fixed).strip_prefix("~") {
            Ok(below) => std::env::home_dir().ok_or("there is no home folder for `~` to stand for")?.join(below),
            Err(_) => PathBuf::from(fixed),
        };
        let place = project.place(&fixed);
        // A link in a project must not widen an allow rule, which holds in every project.
        let start = if fixed.is_absolute() { place.real.as_ref().unwrap_or(&place.written) } else { &place.written };
        let mut globs = vec![below(start, rest)];
        if generous {
            globs.extend([Some(&place.written), place.real.as_ref()].into_iter().flatten().map(|at| below(at, rest)));
        }
        let is_name = !pattern.contains('/') && !matches!(pattern, "." | ".." | "~");
        let anywhere = match is_name || pattern.starts_with("**/") {
            true => Some((compile(&format!("**/{pattern}"))?, project.real.clone())),
            false => None,
        };
        globs.dedup();
        let globs = globs.iter().map(|glob| compile(glob)).collect::<Result<_, String>>()?;
        Ok(Self { globs, anywhere, exact: rest.is_empty().then(|| start.clone()), reach })
    }

    pub fn matches(&self, place: &Place) -> bool {
        let generous = self.reach == Reach::Generous;
        let covers = |glob: &GlobSet, path: &Path| path.ancestors().any(|folder| glob.is_match(folder));
        place.real().into_iter().chain(generous.then_some(place.written.as_path())).any(|path| {
            self.globs.iter().any(|glob| covers(glob, path))
                || self.anywhere.as_ref().is_some_and(|(glob, project)| match path.strip_prefix(project) {
                    Ok(inside) => covers(glob, inside),
                    Err(_) => generous && covers(glob, path),
                })
        })
    }

    pub fn names(&self, place: &Place) -> bool {
        self.exact.is_some() && self.exact == place.real
    }
}

fn below(folder: &Path, glob: &str) -> String {
    let folder = folder.to_string_lossy();
    let folder = globset::escape(&if cfg!(windows) { folder.replace('\\', "/") } else { folder.into_owned() });
    if glob.is_empty() { folder } else { format!("{}/{glob}", folder.trim_end_matches('/')) }
}
