//! Spans, the axis and the queries, on logs whose times are given.

use super::*;

mod properties;

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;

fn step(id: ItemId, turn: TurnNumber, parent: Option<ItemId>, kind: ItemKind, status: ItemStatus) -> Event {
    let item = Item { id, turn, parent, status, kind, full_text: None, started_at: 0, ended_at: None };
    Event::Item { item: Box::new(item) }
}

fn call(name: &str) -> ToolCall {
    let action = if name == "Task" { ToolAction::Subagent } else { ToolAction::Command };
    ToolCall {
        action,
        name: name.into(),
        target: format!("{name} it"),
        background: name == "Serve",
        ..ToolCall::default()
    }
}

fn tool(id: ItemId, name: &str, status: ItemStatus) -> Event {
    step(id, 1, None, ItemKind::Tool { call: call(name) }, status)
}

fn message(id: ItemId, status: ItemStatus) -> Event {
    step(id, 1, None, ItemKind::Message, status)
}

fn asked(id: RequestId, item: Option<ItemId>) -> Event {
    let kind = RequestKind::Approval { call: call("Bash"), reason: None, scope: None, rules: Vec::new() };
    Event::RequestOpened { request: Box::new(Request { id, item, subagent: None, origin: None, kind }) }
}

fn allowed(request: RequestId) -> Event {
    Event::RequestSettled { request, answer: Some(Answer::Allow) }
}

fn used(turn: TurnNumber, model: &str, input_tokens: u64) -> Event {
    let usage = Usage { input_tokens, cost_usd: Some(input_tokens as f64 / 1000.0), ..Usage::default() };
    Event::Used { turn, model: Some(model.into()), usage }
}

fn ended(turn: TurnNumber, status: TurnStatus) -> Event {
    Event::TurnEnded { turn, status, failure: None }
}

impl Fixture {
    async fn with_log(log: impl IntoIterator<Item = (Timestamp, Event)>) -> Self {
        let fixture = Self::new().await;
        fixture.log(log).await;
        fixture
    }

    async fn log(&self, log: impl IntoIterator<Item = (Timestamp, Event)>) {
        self.store.append(&self.id, Arc::new(log.into_iter().collect())).await.unwrap();
    }

    async fn spans_where(&self, filter: SpanFilter, cursor: SpanCursor, limit: u32) -> Vec<Span> {
        self.store.trajectory_spans(&self.id, filter, cursor, limit).await.unwrap()
    }

    async fn spans(&self) -> Vec<Span> {
        self.spans_where(SpanFilter::default(), SpanCursor::After { span: 0 }, 1000).await
    }

    async fn shapes(&self) -> Vec<(SpanKind, ActiveTime, Option<ActiveTime>)> {
        self.spans().await.into_iter().map(|span| (span.kind, span.start, span.end)).collect()
    }

    async fn summary(&self) -> TrajectorySummary {
        self.store.trajectory_summary(&self.id, None, None, None).await.unwrap()
    }

    /// The model's, the tools', the user's and the subagents'.
    async fn times(&self) -> Vec<i64> {
        self.summary().await.lanes.iter().map(|lane| lane.ms).collect()
    }

    async fn tile(&self, from: ActiveTime, to: ActiveTime, cells: u32) -> Tile {
        self.store.trajectory_tile(&self.id, TileRange { from, to, cells }, SpanFilter::default()).await.unwrap()
    }

    async fn extent(&self, since: Option<Seq>) -> Trajectory {
        self.store.trajectory(&self.id, since).await.unwrap()
    }
}

async fn a_turn_with_an_approval() -> Fixture {
    use ItemStatus::*;
    Fixture::with_log([
        (1000, started(1)),
        (1000, step(1, 1, None, Prompt::default().item_kind(false), Completed)),
        (1000, text(1, 0, "Build it\nplease")),
        (1500, tool(2, "Bash", Running)),
        (1500, asked(1, Some(2))),
        (4500, allowed(1)),
        (5000, text(2, 0, "no such file")),
        (5500, tool(2, "Bash", Failed)),
        (5500, used(1, "big", 100)),
        (5500, Event::Context { context: ContextUse { used: 100, window: 900 } }),
        (5700, message(3, Running)),
        (5700, text(3, 0, "It ")),
        (6700, text(3, 3, "failed")),
        (7000, message(3, Completed)),
        (7005, used(1, "small", 20)),
        (7005, ended(1, TurnStatus::Completed)),
    ])
    .await
}

#[tokio::test]
async fn waits_are_the_models_and_an_approval_is_the_users() {
    use SpanKind::*;
    let fixture = a_turn_with_an_approval().await;
    let expected = [
        (Turn, 0, 6005),
        (Latency, 0, 500),
        (Tool, 500, 4500),
        (Approval, 500, 3500),
        (Latency, 4500, 4700),
        (Message, 4700, 6000),
    ];
    assert_eq!(fixture.shapes().await, expected.map(|(kind, start, end)| (kind, start, Some(end))));
    let labels: Vec<_> = fixture.spans().await.into_iter().map(|span| span.label).collect();
    assert_eq!(labels, ["Build it", "", "Bash it", "Bash it", "", "It failed"]);

    assert_eq!(fixture.times().await, [2005, 1000, 3000, 0]);
    let summary = fixture.summary().await;
    assert_eq!(summary.tools, [ToolTime { name: "Bash".into(), calls: 1, failed: 1, ms: 1000 }]);
    assert_eq!(summary.marks, [MarkCount { mark: SpanMark::Failure, count: 1 }]);
    assert_eq!(summary.slowest.iter().map(|span| span.id).collect::<Vec<_>>(), [6, 3, 2, 5]);
    let models: Vec<_> = summary.models.iter().map(|it| (it.model.as_deref(), it.usage.cost_usd)).collect();
    assert_eq!(models, [(Some("big"), Some(0.1)), (Some("small"), Some(0.02))]);
    assert_eq!((summary.costliest[0].span.turn, summary.costliest[0].usage), (1, summary.usage));
}

#[tokio::test]
async fn a_span_has_its_input_its_output_and_its_rows_of_the_log() {
    let fixture = a_turn_with_an_approval().await;
    let detail = async |span| fixture.store.trajectory_span(&fixture.id, span).await;
    let seqs = |detail: &SpanDetail| detail.events.iter().map(|event| event.seq).collect::<Vec<_>>();

    let tool = detail(3).await.unwrap();
    assert_eq!((seqs(&tool), tool.more_events), (vec![5, 8, 9], false));
    assert_eq!(tool.events[1].json, r#"{"type":"text","item":2,"offset":0,"text":"no such file"}"#);
    assert_eq!(tool.item.unwrap().text, "no such file");
    let approval = detail(4).await.unwrap();
    assert_eq!((seqs(&approval), approval.answer, approval.span.item), (vec![6, 7], Some(Answer::Allow), Some(2)));
    let turn = detail(1).await.unwrap();
    assert_eq!((seqs(&turn), turn.reply.as_deref()), (vec![2, 3, 4, 17], Some("It failed")));
    for missing in [0, 7, SpanId::MAX] {
        assert_eq!(detail(missing).await.unwrap_err().code, ErrorCode::NotFound);
    }
}

#[tokio::test]
async fn a_spans_events_are_bounded_in_number_and_size() {
    let deltas = (0..100).map(|offset| (0, text(1, offset, "a")));
    let fixture = Fixture::with_log([(0, message(1, ItemStatus::Running))].into_iter().chain(deltas)).await;
    fixture.log([(0, text(1, 100, &"中".repeat(20_000))), (0, message(1, ItemStatus::Completed))]).await;
    let SpanDetail { events, more_events, .. } = fixture.store.trajectory_span(&fixture.id, 1).await.unwrap();
    assert_eq!((events.len(), more_events, events[39].seq), (40, true, 104));
    assert!(events[38].cut && events[38].json.len() <= 32 * 1024);
}

#[tokio::test]
async fn a_moment_has_the_text_and_usage_as_they_stood() {
    let fixture = a_turn_with_an_approval().await;
    let moment = async |at, recent| {
        let Moment { clock, usage, spans, .. } =
            fixture.store.trajectory_moment(&fixture.id, at, recent).await.unwrap();
        let spans = spans.into_iter().map(|then| format!("{} {:?} {}", then.span.id, then.span.status, then.text));
        (clock, usage.input_tokens, spans.skip(1).collect::<Vec<_>>().join("|"))
    };
    assert_eq!(moment(1000, 5).await, (2000, 0, "3 Running |4 Running ".into()));
    assert_eq!(moment(5000, 5).await, (6000, 100, "3 Failed no such file|4 Completed |6 Running It ".into()));
    assert_eq!(moment(5800, 0).await, (6800, 100, "6 Running It failed".into()));
}

#[tokio::test]
async fn spans_are_walked_both_ways_under_a_filter() {
    let fixture = a_turn_with_an_approval().await;
    let ids = async |filter: &SpanFilter, cursor| {
        fixture.spans_where(filter.clone(), cursor, 2).await.into_iter().map(|span| span.id).collect::<Vec<_>>()
    };
    let model = SpanFilter { lanes: vec![Lane::Model], ..SpanFilter::default() };
    assert_eq!(ids(&model, SpanCursor::After { span: 2 }).await, [5, 6]);
    assert_eq!(ids(&model, SpanCursor::Before { span: 6 }).await, [5, 2]);
    assert_eq!(ids(&model, SpanCursor::From { at: 4600 }).await, [6]);
    assert_eq!(ids(&model, SpanCursor::Until { at: 4500 }).await, [5, 2]);
    assert_eq!(fixture.store.trajectory_count(&fixture.id, model, Some(6)).await, Ok(2));

    let all = SpanFilter::default;
    for (filter, expected) in [
        (SpanFilter { items: Some(vec![3, 1]), ..all() }, &[1, 6][..]),
        (SpanFilter { items: Some(Vec::new()), ..all() }, &[]),
        (SpanFilter { marks: vec![SpanMark::Failure], ..all() }, &[3]),
        (SpanFilter { tool: Some("Bash".into()), statuses: vec![SpanStatus::Completed], ..all() }, &[4]),
        (SpanFilter { tool: Some("None such".into()), ..all() }, &[]),
        (SpanFilter { turn: Some(2), ..all() }, &[]),
    ] {
        assert_eq!(ids(&filter, SpanCursor::After { span: 0 }).await, expected, "{filter:?}");
    }
}

#[tokio::test]
async fn idle_days_and_jumps_of_the_clock_are_left_out() {
    let fixture = Fixture::with_log([
        (DAY, started(1)),
        (DAY + 1000, ended(1, TurnStatus::Completed)),
        (2 * DAY, Event::Titled { title: "Later".into() }),
        (3 * DAY, started(2)),
        (3 * DAY + 500, used(2, "m", 1)),
        (2 * DAY, used(2, "m", 1)),
        (9 * DAY, ended(2, TurnStatus::Interrupted)),
    ])
    .await;
    let end = 1500 + LONGEST_SILENCE_MS;
    assert_eq!(fixture.extent(None).await.end, end);
    let breaks = [(0, DAY, 0), (1000, 3 * DAY, 2 * DAY - 1000), (1500, 2 * DAY, -DAY - 500)];
    assert_eq!(
        fixture.tile(0, 2000, 20).await.breaks,
        breaks.map(|(at, clock, skipped)| ClockBreak { at, clock, skipped })
    );
    let last = fixture.tile(end, end + 1, 1).await;
    assert_eq!(last.breaks[1], ClockBreak { at: end, clock: 9 * DAY, skipped: 7 * DAY - LONGEST_SILENCE_MS });
    assert_eq!(last.marks, [MarkGroup { mark: SpanMark::Failure, count: 1, at: end, span: 3 }]);

    let second = fixture.store.trajectory_summary(&fixture.id, Some(2), None, None).await.unwrap();
    assert_eq!((second.ms, second.turns, second.usage.input_tokens), (end - 1000, 1, 2));
    let third = fixture.store.trajectory_summary(&fixture.id, Some(3), None, None).await;
    assert_eq!(third.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn a_tool_that_keeps_printing_counts_in_full() {
    let printing = (1..=6).map(|line| (i64::from(line) * 30 * MINUTE, text(1, line - 1, ".")));
    let fixture = Fixture::with_log([(0, started(1)), (0, tool(1, "Bash", ItemStatus::Running))]).await;
    fixture.log(printing.chain([(181 * MINUTE, tool(1, "Bash", ItemStatus::Completed))])).await;
    assert_eq!(fixture.times().await, [0, 181 * MINUTE, 0, 0]);
}

#[tokio::test]
async fn background_work_claims_only_what_nothing_else_does() {
    let fixture = Fixture::with_log([
        (0, started(1)),
        (0, tool(1, "Serve", ItemStatus::Running)),
        (1000, ended(1, TurnStatus::Completed)),
        (DAY / 2, text(1, 0, "GET /")),
        (DAY, started(2)),
        (DAY + 2000, ended(2, TurnStatus::Completed)),
    ])
    .await;
    assert_eq!(fixture.times().await, [3000, 10_000, 0, 0]);
    assert_eq!(fixture.shapes().await[1], (SpanKind::Tool, 0, None));
    assert!(!fixture.extent(None).await.live);

    let call = ToolCall { background: true, ..call("Task") };
    let task = |status| step(2, 2, None, ItemKind::Tool { call: call.clone() }, status);
    fixture.log([(DAY + 2000, task(ItemStatus::Running)), (DAY + 6000, task(ItemStatus::Completed))]).await;
    let tools: Vec<_> = fixture.summary().await.tools.into_iter().map(|tool| (tool.name, tool.ms)).collect();
    assert_eq!(tools, [("Task".into(), 4000), ("Serve".into(), 0)]);
}

#[tokio::test]
async fn subagents_and_parallel_calls_have_rows_of_their_own() {
    use ItemStatus::*;
    let child = |status| step(3, 1, Some(2), ItemKind::Tool { call: call("Bash") }, status);
    let fixture = Fixture::with_log([
        (0, started(1)),
        (0, tool(1, "Task", Running)),
        // It is known for a subagent only once its arguments have come.
        (0, tool(2, "Unknown", Running)),
        (0, tool(2, "Task", Running)),
        (100, child(Running)),
        (100, asked(1, None)),
        (400, allowed(1)),
        (500, child(Completed)),
        (600, tool(1, "Task", Completed)),
        (600, tool(2, "Task", Completed)),
        (600, ended(1, TurnStatus::Completed)),
    ])
    .await;
    let places: Vec<_> =
        fixture.spans().await.iter().map(|span| (span.lane, span.row, span.parent, span.waited)).collect();
    let (subagents, waiting) = (Lane::Subagents, Lane::Waiting);
    assert_eq!(
        places[1..],
        [(subagents, 0, None, 0), (subagents, 1, None, 300), (subagents, 1, Some(3), 300), (waiting, 0, Some(3), 0)]
    );
    assert_eq!(fixture.times().await, [0, 0, 300, 300]);
}

#[tokio::test]
async fn retractions_and_late_results_change_a_status_and_no_time() {
    let fixture = Fixture::with_log([
        (0, started(1)),
        (0, message(1, ItemStatus::Running)),
        (300, Event::Retracted { item: 1 }),
        (300, step(2, 1, None, ItemKind::Notice { notice: Notice::Retry }, ItemStatus::Completed)),
        (300, tool(3, "Bash", ItemStatus::Running)),
        (900, tool(3, "Bash", ItemStatus::Stopped)),
        (900, ended(1, TurnStatus::Cancelled)),
        (5000, started(2)),
        (6000, tool(3, "Bash", ItemStatus::Failed)),
    ])
    .await;
    let spans: Vec<_> = fixture.spans().await.iter().map(|span| (span.status, span.mark, span.end)).collect();
    let expected = [
        (SpanStatus::Stopped, None, Some(900)),
        (SpanStatus::Retracted, None, Some(300)),
        (SpanStatus::Completed, Some(SpanMark::Retry), Some(300)),
        (SpanStatus::Failed, Some(SpanMark::Failure), Some(900)),
        (SpanStatus::Running, None, None),
        (SpanStatus::Running, None, None),
    ];
    assert_eq!(spans, expected);
    let until_now = fixture.store.trajectory_summary(&fixture.id, None, None, Some(4000)).await.unwrap();
    assert_eq!((fixture.summary().await.ms, until_now.ms), (1900, 4000));
}

#[tokio::test]
async fn a_long_turn_is_merged_and_only_its_tail_changes() {
    let status = |id: u32| if id.is_multiple_of(100) { ItemStatus::Failed } else { ItemStatus::Completed };
    let calls = (1..=5000).flat_map(|id| {
        let at = i64::from(id - 1) * 20;
        [(at, tool(id, "Bash", ItemStatus::Running)), (at + 5, tool(id, "Bash", status(id)))]
    });
    let fixture = Fixture::with_log([(0, started(1))].into_iter().chain(calls)).await;
    let tile = fixture.tile(0, 100_000, 10).await;
    assert_eq!(tile.spans.iter().map(|span| span.kind).collect::<Vec<_>>(), [SpanKind::Turn, SpanKind::Latency]);
    assert_eq!(tile.blocks.iter().map(|block| (block.count, block.fill)).collect::<Vec<_>>(), [(500, 25); 10]);
    assert_eq!(tile.marks.iter().map(|group| group.count).collect::<Vec<_>>(), [5; 10]);
    assert_eq!(fixture.tile(2000, 2100, 100).await.spans.len(), 1 + 5);

    let seq = fixture.extent(None).await.seq;
    assert_eq!(fixture.extent(Some(seq)).await.changed_from, None);
    fixture.log([(100_000, message(5001, ItemStatus::Running))]).await;
    assert!((90_000..100_000).contains(&fixture.extent(Some(seq)).await.changed_from.unwrap()));
    fixture.log([(100_001, tool(3, "Bash", ItemStatus::Failed))]).await;
    assert_eq!(fixture.extent(Some(seq)).await.changed_from, Some(0));
}

#[tokio::test]
async fn items_that_never_end_do_not_pile_up() {
    let calls = (1..=300).map(|id| (i64::from(id), tool(id, "Bash", ItemStatus::Running)));
    let fixture = Fixture::with_log([(0, started(1))].into_iter().chain(calls)).await;
    let running = SpanFilter { statuses: vec![SpanStatus::Running], lanes: vec![Lane::Tools], ..SpanFilter::default() };
    assert_eq!(fixture.store.trajectory_count(&fixture.id, running, None).await, Ok(256));
}

#[tokio::test]
async fn nonsense_is_refused_or_survived() {
    let fixture = Fixture::new().await;
    assert_eq!(
        (fixture.extent(None).await.end, fixture.summary().await.ms, fixture.tile(0, 1, 1).await.spans),
        (0, 0, vec![])
    );
    for (from, to, cells) in [(5, 5, 1), (0, 9, 0), (0, 9, 2049), (i64::MIN, i64::MAX, 8)] {
        let tile = fixture.store.trajectory_tile(&fixture.id, TileRange { from, to, cells }, SpanFilter::default());
        assert_eq!(tile.await.unwrap_err().code, ErrorCode::Invalid);
    }
    let log =
        [(i64::MIN, started(1)), (i64::MAX, used(1, "m", u64::MAX)), (i64::MIN, tool(1, "Bash", ItemStatus::Running))];
    fixture.log(log).await;
    for (from, to) in [(i64::MIN, i64::MAX), (i64::MAX, i64::MIN), (i64::MAX, i64::MAX)] {
        fixture.store.trajectory_summary(&fixture.id, None, Some(from), Some(to)).await.unwrap();
        fixture.store.trajectory_moment(&fixture.id, from, u32::MAX).await.unwrap();
    }

    fixture.outsider().execute("UPDATE trajectory_pages SET body = x'ff'", []).unwrap();
    assert_eq!(fixture.store.trajectory_span(&fixture.id, 1).await.unwrap_err().code, ErrorCode::Storage);
    fixture.store.rebuild(&fixture.id).await.unwrap();
    assert_eq!(fixture.spans().await.len(), 3);
}
