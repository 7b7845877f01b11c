//! Where an index or a package is, and where one may lead.

use std::fmt;
use std::path::{Path, PathBuf};

use reins_protocol::{ReinsError, Result};
use url::Url;

pub const INDEX_FILE: &str = "index.json";

/// An HTTPS URL, an HTTP one on this machine, or a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Location(Url);

impl Location {
    /// The index that the user means, who may name only its folder. It need not exist.
    pub fn of_index(text: &str) -> Result<Self> {
        // Explorer's "Copy as path" adds the quotes.
        let text = text.trim().trim_matches('"');
        if text.is_empty() {
            return Err(ReinsError::invalid("No catalog is named").hint("Give its HTTPS URL, or its folder."));
        }
        if !text.contains("://") {
            return Self::of_index_in(Path::new(text));
        }
        let mut url = Url::parse(text).map_err(|error| ReinsError::invalid(format!("That is not a URL: {error}")))?;
        if let Some(path) = Self(url.clone()).path() {
            return Self::of_index_in(&path);
        }
        url.set_fragment(None);
        if !is_json(url.path()) {
            url.set_path(&format!("{}/{INDEX_FILE}", url.path().trim_end_matches('/')));
        }
        Self::on_web(url)
    }

    /// What this index means by `reference`. It may not lead to anything that is less safe than it is itself.
    pub fn follow(&self, reference: &str) -> Result<Self> {
        let refused = |why: &str| ReinsError::invalid(format!("Its `url` {why}"));
        let target = Self(self.0.join(reference.trim()).map_err(|error| refused(&format!("is not a URL: {error}")))?);
        if target.0.scheme() == "file" {
            let (index, file) = (self.path(), target.path());
            let is_inside = index.as_deref().and_then(Path::parent).zip(file).is_some_and(|(folder, file)| {
                // `%2F` becomes a separator only now, after the URL's dots were resolved.
                file.starts_with(folder) && !file.components().any(|part| part == std::path::Component::ParentDir)
            });
            return if is_inside { Ok(target) } else { Err(refused("leads to a file outside the catalog")) };
        }
        if self.0.scheme() == "https" && target.0.scheme() != "https" {
            return Err(refused("leads away from HTTPS"));
        }
        Self::on_web(target.0)
    }

    /// Whether a server here may send us on to `url`.
    pub fn may_redirect_to(&self, url: &Url) -> bool {
        url.scheme() == self.0.scheme() && Self::on_web(url.clone()).is_ok()
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    pub fn path(&self) -> Option<PathBuf> {
        (self.0.scheme() == "file").then(|| self.0.to_file_path().ok())?
    }

    /// A name for a catalog that gives none.
    pub fn label(&self) -> String {
        match self.path() {
            Some(path) => super::disk::file_name(path.parent().unwrap_or(&path)),
            None => self.0.host_str().unwrap_or_default().to_owned(),
        }
    }

    fn of_index_in(path: &Path) -> Result<Self> {
        let is_index = path.is_file() || (!path.is_dir() && is_json(&path.to_string_lossy()));
        let path = if is_index { path.to_owned() } else { path.join(INDEX_FILE) };
        let absolute = dunce::canonicalize(&path).or_else(|_| std::path::absolute(&path)).ok();
        let url = absolute.and_then(|path| Url::from_file_path(path).ok());
        url.map(Self).ok_or_else(|| ReinsError::invalid(format!("{} is not a usable path", path.display())))
    }

    fn on_web(url: Url) -> Result<Self> {
        if !url.username().is_empty() || url.password().is_some() {
            return Err(ReinsError::invalid("A catalog's URL may not hold a user name or password"));
        }
        if reins_process::http::is_confidential(&url) {
            return Ok(Self(url));
        }
        Err(ReinsError::invalid(format!("{url} is not an HTTPS URL"))
            .hint("Use https://, or a folder. Plain HTTP is only for this machine."))
    }
}

fn is_json(path: &str) -> bool {
    path.to_lowercase().ends_with(".json")
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            Some(path) => path.display().fmt(f),
            None => self.0.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index(text: &str) -> Location {
        Location::of_index(text).unwrap()
    }

    #[test]
    fn each_spelling_names_one_index() {
        for text in ["https://a.example/s", " HTTPS://A.example/s/ ", "https://a.example:443/s/index.json#top"] {
            assert_eq!(index(text).to_string(), "https://a.example/s/index.json");
        }
        let folder = tempfile::tempdir().unwrap();
        let folder = dunce::canonicalize(folder.path()).unwrap().join("my 皮肤 #1");
        let (file, url) = (folder.join(INDEX_FILE), Url::from_directory_path(&folder).unwrap());
        for text in [format!("\"{}\"", folder.display()), file.display().to_string(), url.to_string()] {
            assert_eq!(index(&text).path().unwrap(), file);
        }
    }

    #[test]
    fn plain_http_is_only_for_this_machine() {
        for text in ["http://localhost:1/", "http://127.0.0.1:1", "http://[::1]:1"] {
            assert!(Location::of_index(text).is_ok(), "{text}");
        }
        for text in ["http://a.example", "http://localhost.a.example", "ftp://localhost", "https://me:pw@a.example", ""]
        {
            assert!(Location::of_index(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_index_leads_to_nothing_less_safe_than_itself() {
        let web = index("https://a.example/s/");
        assert_eq!(web.follow("../p/a.zip").unwrap().to_string(), "https://a.example/p/a.zip");
        assert!(web.follow("https://b.example/a.zip").is_ok());
        for reference in ["http://a.example/a.zip", "http://localhost/a.zip", "file:///a.zip"] {
            assert!(web.follow(reference).is_err(), "{reference}");
            assert!(!web.may_redirect_to(&reference.parse().unwrap()), "{reference}");
        }

        let folder = std::env::temp_dir().join("no such catalog");
        let local = index(folder.to_str().unwrap());
        assert_eq!(local.follow("p/a%20b.zip").unwrap().path().unwrap(), folder.join("p").join("a b.zip"));
        for reference in ["../a.zip", "%2e%2e/a.zip", "..%2Fa.zip", "/a.zip", "http://a.example/a.zip"] {
            assert!(local.follow(reference).is_err(), "{reference}");
        }
    }
}
