//! Finds workflows: the project's, the user's and the shipped ones, of which the first with a name hides the others.
//! All of it blocks on the file system.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use reins_protocol::*;

use super::definition::Workflow;
use super::template::same;

const MAX_BYTES: u64 = 256 << 10;
const MAX_IN_A_FOLDER: usize = 200;
const PROJECT_FOLDER: &str = ".reins/workflows";
const USER_FOLDER: &str = "workflows";

const SHIPPED: [(&str, &str); 3] = [
    ("plan-and-implement", include_str!("shipped/plan-and-implement.toml")),
    ("fix-until-tests-pass", include_str!("shipped/fix-until-tests-pass.toml")),
    ("review-by-two", include_str!("shipped/review-by-two.toml")),
];

pub struct File {
    pub name: String,
    pub source: WorkflowSource,
    pub path: Option<PathBuf>,
    pub text: String,
    /// Why it could not be read, if it could not.
    problem: Option<String>,
}

impl File {
    fn read(path: PathBuf, source: WorkflowSource) -> Self {
        let (text, problem) = text_of(&path).map_or_else(|problem| (String::new(), Some(problem)), |text| (text, None));
        Self { name: name_of(&path), source, path: Some(path), text, problem }
    }

    pub(super) fn shipped(name: &str, text: &str) -> Self {
        let (name, text) = (name.to_owned(), text.replace("\r\n", "\n"));
        Self { name, source: WorkflowSource::Shipped, path: None, text, problem: None }
    }

    pub fn parse(&self) -> Workflow {
        match self.problem.clone() {
            Some(message) => Workflow { mistakes: vec![WorkflowMistake { line: 1, message }], ..Workflow::default() },
            None => super::parse(&self.text),
        }
    }

    pub fn info(&self, workflow: &Workflow) -> WorkflowInfo {
        WorkflowInfo {
            name: self.name.clone(),
            source: self.source,
            path: self.path.as_ref().map(|path| path.to_string_lossy().into_owned()),
            description: workflow.description.clone(),
            inputs: workflow.inputs.clone(),
            steps: workflow.steps.iter().map(|step| step.shown.clone()).collect(),
            mistakes: workflow.mistakes.clone(),
            text: self.text.clone(),
        }
    }
}

fn name_of(path: &Path) -> String {
    title_of(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// It takes no other encoding than the scan for trust does, which must show every command.
fn text_of(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("the file cannot be read: {error}"))? as u64 > MAX_BYTES {
        return Err("the file is over 256 KB. Put long prompts in files, and name those".to_owned());
    }
    let text = String::from_utf8(bytes).map_err(|_| "the file is not UTF-8 text. Save it as UTF-8".to_owned())?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn paths(home: &Path, project: Option<&Path>) -> Vec<(PathBuf, WorkflowSource)> {
    let of_project = project.map(|project| (project.join(PROJECT_FOLDER), WorkflowSource::Project));
    let mut found = Vec::new();
    for (folder, source) in of_project.into_iter().chain([(home.join(USER_FOLDER), WorkflowSource::User)]) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = entries.filter(|path| is_toml(path) && path.is_file()).take(MAX_IN_A_FOLDER).collect();
        paths.sort();
        found.extend(paths.into_iter().map(|path| (path, source)));
    }
    found
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

pub fn list(home: &Path, project: Option<&Path>) -> Vec<File> {
    let written = paths(home, project).into_iter().map(|(path, source)| File::read(path, source));
    let mut files = Vec::<File>::new();
    for file in written.chain(SHIPPED.map(|(name, text)| File::shipped(name, text))) {
        if !files.iter().any(|earlier| same(&earlier.name, &file.name)) {
            files.push(file);
        }
    }
    files
}

/// `wanted` is a path if it ends in `.toml` or has a folder in it, and otherwise a name. A relative path is looked for
/// in the project.
pub fn find(home: &Path, project: &Path, wanted: &Path) -> Result<File> {
    let not_found = |what: &str| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no {what} {}", wanted.display()))
            .hint("`reins workflow list` shows the workflows that can be run by name.")
    };
    if is_toml(wanted) || wanted.components().count() > 1 {
        let given = project.join(wanted);
        // The folder's links are followed and the file's own is not, so that it is judged by where it stands.
        let folder = given.parent().and_then(|folder| dunce::canonicalize(folder).ok());
        let path = folder.zip(given.file_name()).map(|(folder, name)| folder.join(name));
        let path = path.filter(|path| path.is_file()).ok_or_else(|| not_found("file"))?;
        // Only what the scan for trust covers is the project's.
        let is_projects =
            is_toml(&path) && path.parent() == dunce::canonicalize(project.join(PROJECT_FOLDER)).ok().as_deref();
        let source = match path.starts_with(home.join(USER_FOLDER)) {
            true => WorkflowSource::User,
            false if is_projects => WorkflowSource::Project,
            false => WorkflowSource::File,
        };
        return Ok(File::read(path, source));
    }
    let name = wanted.to_string_lossy();
    let written = paths(home, Some(project)).into_iter().find(|(path, _)| same(&name_of(path), name.trim()));
    let shipped =
        || SHIPPED.iter().find(|(one, _)| same(one, name.trim())).map(|(name, text)| File::shipped(name, text));
    written.map(|(path, source)| File::read(path, source)).or_else(shipped).ok_or_else(|| not_found("workflow"))
}
