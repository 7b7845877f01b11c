//! What a review may ask for, and whether a change is risky enough for one.

use std::collections::BTreeSet;

use globset::GlobSet;
use reins_protocol::{ReinsError, Result, ReviewCheck, ReviewSkip, Risk};

use crate::gates::globs_for;

const MAX_SECONDS: u32 = 24 * 60 * 60;
const MAX_NAME_BYTES: usize = 200;

/// Names of files or folders, at any depth.
const SCHEMA_AND_SECURITY: &str = "*migration* migrate *schema* *.sql *.prisma *.proto *.graphql auth auth[._-]* \
    *[._-]auth *[._-]auth.* auth[nz]* *authenticat* *authori[sz]* *oauth* *login* *security* *crypt* *permission* \
    *secret* *password* *credential* *.env .env.* .reins";

/// Folders that only hold modules.
pub(super) const CONTAINERS: &str = "apps cmd crates features internal lib libs modules packages pkg services src";

pub fn validate(review: &ReviewCheck) -> Result<()> {
    if !(1..=MAX_SECONDS).contains(&review.timeout) {
        return Err(ReinsError::invalid(format!("A review cannot have a timeout of {} s", review.timeout))
            .hint("Choose from 1 s to 86400 s."));
    }
    let mut names = review.harness.iter().map(|harness| harness.as_str()).chain(review.model.as_deref());
    if names.any(|name| name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control)) {
        return Err(ReinsError::invalid("A reviewer's harness or model is empty, or is no name")
            .hint("Name it, or leave it out to use the role's default."));
    }
    let Some(risk) = &review.risk else { return Ok(()) };
    if risky_paths(risk)?.is_empty() && risk.modules == 0 {
        return Err(ReinsError::invalid("A review on risk with no paths and no modules would never fire")
            .hint("Name some paths, or switch the review off."));
    }
    Ok(())
}

/// Why a change to these paths needs no review, if it does not.
pub fn skip_reason(review: &ReviewCheck, paths: &[String]) -> Result<Option<ReviewSkip>> {
    let Some(risk) = &review.risk else { return Ok(None) };
    let risky = risky_paths(risk)?;
    let modules = paths.iter().map(|path| module_of(path)).collect::<BTreeSet<_>>().len() as u32;
    let fires = paths.iter().any(|path| risky.is_match(path.to_lowercase())) || (1..=modules).contains(&risk.modules);
    Ok((!fires).then_some(ReviewSkip::NoRisk { files: paths.len() as u32, modules }))
}

/// In lower case. A glob with no slash in it matches at any depth, since a miss would skip a review unseen.
fn risky_paths(risk: &Risk) -> Result<GlobSet> {
    let usual = || SCHEMA_AND_SECURITY.split_whitespace().map(str::to_owned).collect();
    let anywhere = |glob: &String| match glob.trim().trim_end_matches(['/', '\\']).to_lowercase() {
        glob if glob.is_empty() || glob.contains(['/', '\\']) => glob,
        glob => format!("**/{glob}"),
    };
    let given: Vec<String> = risk.paths.clone().unwrap_or_else(usual);
    globs_for("paths", &given.iter().map(anywhere).collect::<Vec<_>>())
}

/// The path's first folder that is no mere container.
fn module_of(path: &str) -> &str {
    let mut end = 0;
    for (slash, _) in path.match_indices('/') {
        let folder = path[end..slash].trim_start_matches('/');
        end = slash;
        if !CONTAINERS.split(' ').any(|container| container == folder) {
            break;
        }
    }
    &path[..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_risk(paths: Option<&[&str]>, modules: u32) -> ReviewCheck {
        let paths = paths.map(|paths| paths.iter().map(|path| (*path).to_owned()).collect());
        ReviewCheck { risk: Some(Risk { paths, modules }), ..ReviewCheck::by(None, None) }
    }

    fn fires(review: &ReviewCheck, paths: &str) -> bool {
        skip_reason(review, &paths.split(' ').map(str::to_owned).collect::<Vec<_>>()).unwrap().is_none()
    }

    #[test]
    fn schema_security_and_wide_changes_fire() {
        let usual = on_risk(None, 3);
        for paths in
            ["db/Migrations/1.rb", "a.SQL", "src/auth/mod.rs", "ui/user_auth.ts", "crates/a/x crates/b/x docs/y"]
        {
            assert!(fires(&usual, paths), "{paths}");
        }
        for paths in ["AUTHORS", "crates/a/src/x crates/a/tests/y README.md", "src/a.rs src/b.rs src/c.rs"] {
            assert!(!fires(&usual, paths), "{paths}");
        }
    }

    #[test]
    fn named_paths_replace_the_usual_ones() {
        let own = on_risk(Some(&["Billing/", "api/*.yaml"]), 0);
        assert!(fires(&own, "src/billing/tax.rs") && fires(&own, "api/v1.yaml"));
        assert!(!fires(&own, "a.sql b/x c/x d/x web/api/v1.yaml"));
    }

    #[test]
    fn a_review_that_could_not_work_is_refused() {
        let timeless = ReviewCheck { timeout: 0, ..on_risk(None, 3) };
        for review in
            [timeless, on_risk(Some(&[""]), 0), on_risk(Some(&["a["]), 1), ReviewCheck::by(Some(" ".into()), None)]
        {
            assert!(validate(&review).is_err_and(|error| error.hint.is_some()), "{review:?}");
        }
    }
}
