//! Which branch a final review compares a shared folder with. All of this blocks on git.

use reins_protocol::Result;
use reins_workspace::git::Git;

const USUAL: [&str; 4] = ["main", "master", "trunk", "develop"];
const MOST_OFFERED: &str = "--count=50";

#[derive(Debug, PartialEq)]
pub enum BaseChoice {
    /// There is no repository, or no commit.
    None,
    Branch(String),
    /// It may be any of these, the likeliest first.
    Unclear(Vec<String>),
}

pub fn choose_base(git: &Git, remembered: Option<String>) -> Result<BaseChoice> {
    if git.root()?.is_none() {
        return Ok(BaseChoice::None);
    }
    let remote = git.read(["symbolic-ref", "-q", "refs/remotes/origin/HEAD"]).optional()?;
    let remote = remote.and_then(|name| name.strip_prefix("refs/remotes/origin/").map(str::to_owned));
    for name in remembered.into_iter().chain(remote) {
        if git.tip(&name)?.is_some() {
            return Ok(BaseChoice::Branch(name));
        }
    }
    let mut usual = Vec::new();
    for name in git.setting("init.defaultBranch")?.into_iter().chain(USUAL.map(str::to_owned)) {
        if !usual.contains(&name) && git.tip(&name)?.is_some() {
            usual.push(name);
        }
    }
    let listing = ["for-each-ref", "--sort=-committerdate", MOST_OFFERED, "--format=%(refname:lstrip=2)", "refs/heads"];
    Ok(choice_among(usual, &git.read(listing).text()?))
}

fn choice_among(mut usual: Vec<String>, listing: &str) -> BaseChoice {
    if usual.len() != 1 {
        let others: Vec<_> = listing.lines().map(str::to_owned).filter(|name| !usual.contains(name)).collect();
        usual.extend(others);
    }
    match &usual[..] {
        [] => BaseChoice::None,
        [only] => BaseChoice::Branch(only.clone()),
        _ => BaseChoice::Unclear(usual),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_likely_branch_is_clear() {
        let names = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>();
        assert_eq!(choice_among(names(&["main"]), "fix\nmain"), BaseChoice::Branch("main".into()));
        assert_eq!(choice_among(names(&[]), "work"), BaseChoice::Branch("work".into()));
        assert_eq!(choice_among(names(&[]), ""), BaseChoice::None);
        assert_eq!(choice_among(names(&[]), "a\nb"), BaseChoice::Unclear(names(&["a", "b"])));
        let both = choice_among(names(&["main", "develop"]), "fix\ndevelop\nmain");
        assert_eq!(both, BaseChoice::Unclear(names(&["main", "develop", "fix"])));
    }
}
