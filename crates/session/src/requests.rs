//! The approvals and questions that wait for the user, and what the user has allowed for the whole session.

use std::collections::{BTreeMap, HashSet};

use reins_harness::Key;
use reins_protocol::{Answer, ErrorCode, Event, ItemId, ReinsError, Request, RequestId, RequestKind, Result};

use crate::items::{Items, bound};
use crate::journal::Journal;

pub struct Requests {
    last: RequestId,
    open: BTreeMap<RequestId, (Key, Request)>,
    grants: HashSet<String>,
}

impl Requests {
    pub fn new(last: RequestId, grants: Vec<String>) -> Self {
        Self { last, open: BTreeMap::new(), grants: grants.into_iter().collect() }
    }

    pub fn next_id(&mut self) -> RequestId {
        self.last += 1;
        self.last
    }

    pub fn any_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn is_granted(&self, kind: &RequestKind) -> bool {
        scope_of(kind).is_some_and(|scope| self.grants.contains(scope))
    }

    pub fn open(
        &mut self,
        key: Key,
        item: Option<ItemId>,
        mut kind: RequestKind,
        items: &Items,
        journal: &mut Journal,
    ) {
        if let RequestKind::Approval { call, .. } = &mut kind {
            bound(call, journal);
        }
        let subagent = item.and_then(|item| items.subagent_of(item));
        let request = Request { id: self.next_id(), item, subagent, origin: None, kind };
        journal.push(Event::RequestOpened { request: Box::new(request.clone()) });
        self.open.insert(self.last, (key, request));
    }

    /// Saves the answer, and returns what to tell the harness. Allowing for the session also allows the other open
    /// requests that it covers.
    pub async fn answer(&mut self, id: RequestId, answer: Answer, journal: &mut Journal) -> Result<Vec<(Key, Answer)>> {
        let Some((_, request)) = self.open.get(&id) else {
            return Err(ReinsError::new(ErrorCode::TooLate, "This request was already answered or withdrawn"));
        };
        if !request.kind.accepts(&answer) {
            return Err(ReinsError::invalid("This answer does not fit the request"));
        }
        let granted = scope_of(&request.kind).filter(|_| answer == Answer::AllowSession).cloned();
        let covered =
            |request: &Request| request.id == id || granted.is_some() && scope_of(&request.kind) == granted.as_ref();
        let settled: Vec<_> =
            self.open.values().filter(|(_, request)| covered(request)).map(|(_, request)| request.id).collect();
        let event = |&request| Event::RequestSettled { request, answer: Some(answer.clone()) };
        journal.commit(settled.iter().map(event)).await?;

        let for_harness = match answer {
            Answer::AllowSession | Answer::AllowAlways { .. } => Answer::Allow,
            other => other,
        };
        self.grants.extend(granted);
        Ok(settled.iter().filter_map(|id| self.open.remove(id)).map(|(key, _)| (key, for_harness.clone())).collect())
    }

    pub fn withdraw(&mut self, which: impl Fn(&Key, &Request) -> bool, journal: &mut Journal) {
        for (request, _) in self.open.extract_if(.., |_, (key, request)| which(key, request)) {
            journal.push(Event::RequestSettled { request, answer: None });
        }
    }
}

fn scope_of(kind: &RequestKind) -> Option<&String> {
    if let RequestKind::Approval { scope, .. } = kind { scope.as_ref() } else { None }
}
