//! Queries about a few rows must not read all of a home's sessions, or all of a session's turns or items.

use reins_protocol::Shelf;

use super::*;
use crate::sessions::listing;

#[tokio::test]
async fn what_is_rare_is_found_through_an_index_of_its_own() {
    let fixture = Fixture::new().await;
    let db = fixture.outsider();
    for (query, step) in [
        (crate::sessions::CHILDREN, "SEARCH sessions USING INDEX sessions_of_parent (<expr>=?)"),
        (crate::sessions::IN_WORKTREE, "SEARCH sessions USING INDEX sessions_in_worktree (<expr>=?)"),
        (crate::sessions::GRANTED, "SEARCH requests USING INDEX requests_granted (session=?)"),
        (&listing(Shelf::Current, false), "SEARCH sessions USING INDEX sessions_recent (updated_at<?)"),
        (&listing(Shelf::Pinned, false), "SEARCH sessions USING INDEX sessions_pinned (updated_at<?)"),
        (&listing(Shelf::Attention, false), "SEARCH sessions USING INDEX sessions_attention (updated_at<?)"),
        (&listing(Shelf::Busy, false), "SEARCH sessions USING INDEX sessions_busy (updated_at<?)"),
        (&listing(Shelf::Archived, false), "SEARCH sessions USING INDEX sessions_archived (updated_at<?)"),
        (&listing(Shelf::Deleted, false), "SEARCH sessions USING INDEX sessions_deleted (deleted_at>?)"),
        (crate::workflows::RUNS, "SCAN sessions USING INDEX sessions_of_workflows"),
        (crate::handoffs::STANDING, "SEARCH turns USING INDEX turns_handed_off (session=?)"),
        (crate::activity::CALLS_BETWEEN, "SEARCH items USING INDEX items_ran (session=? AND ran_until>?)"),
    ] {
        let mut plan = db.prepare(&format!("EXPLAIN QUERY PLAN {query}")).unwrap();
        let steps: Vec<String> = plan.raw_query().mapped(|row| row.get(3)).map(|step| step.unwrap()).collect();
        assert!(steps.iter().any(|found| found == step), "{steps:?}");
    }
}
