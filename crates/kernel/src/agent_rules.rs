//! The built-in harness's permission rules, which are kept in the settings.

use reins_protocol::{Answer, ErrorCode, ReinsError, RequestId, Result, SessionId};

use crate::Kernel;

impl Kernel {
    /// Saves the rules of an "Always" before the call goes on, so that the next call finds them. If they cannot be
    /// saved, the request stays open.
    pub(crate) async fn save_rules(&self, session: &SessionId, request: RequestId, answer: &Answer) -> Result<()> {
        let Answer::AllowAlways { rules } = answer else { return Ok(()) };
        let open = self.session_page(session.clone(), None, 1).await?.requests;
        let Some(request) = open.iter().find(|open| open.id == request) else {
            return Err(ReinsError::new(ErrorCode::TooLate, "This request was already answered or withdrawn"));
        };
        if !request.kind.accepts(answer) {
            return Err(ReinsError::invalid("This answer does not fit the request"));
        }
        let (file, rules) = (self.shared.settings.clone(), rules.clone());
        crate::blocking(move || {
            file.change_with(&["permissions".into(), "allow".into()], |settings| {
                let known = &settings.permissions.allow;
                Ok(Some(known.iter().chain(rules.iter().filter(|rule| !known.contains(rule))).collect()))
            })
        })
        .await
        .map(drop)
    }
}
