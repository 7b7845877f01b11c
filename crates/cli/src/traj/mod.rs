//! `reins traj`.

mod chart;
mod tables;
mod team;
pub mod words;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use console::Term;
use reins_kernel::Kernel;
use reins_protocol::{
    LONGEST_SILENCE_MS, Lane, Result, SessionId, Span, SpanCursor, SpanFilter, SpanId, SpanKind, SpanMark, TileRange,
    TurnNumber, now,
};
use serde_json::json;

use crate::output::Output;
use crate::page::Page;

const PIPED_WIDTH: u16 = 100;
const MIN_WIDTH: u16 = 40;
const MAX_WIDTH: u16 = 1000;
const LANES: [&str; Lane::ALL.len()] = ["prompts", "model", "tools", "waiting", "subagents"];

#[derive(clap::Parser)]
pub struct TrajArgs {
    /// The session
    id: String,
    /// Show only this turn
    #[arg(long, value_name = "N")]
    turn: Option<TurnNumber>,
    /// List the spans, one a line
    #[arg(long)]
    spans: bool,
    /// Show one span's input, output and stored events
    #[arg(long, value_name = "N", conflicts_with_all = ["turn", "spans", "lanes", "failed", "find"])]
    span: Option<SpanId>,
    /// Only the spans of this lane; may be repeated
    #[arg(long = "lane", value_name = "LANE", value_parser = lane_parser())]
    lanes: Vec<Lane>,
    /// Only the spans that failed
    #[arg(long)]
    failed: bool,
    /// Only the spans that hold this text, in any letter case
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
    /// How many columns to fill [default: the terminal's, or 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(i64::from(MIN_WIDTH)..=i64::from(MAX_WIDTH)))]
    width: Option<u16>,
}

fn lane_parser() -> impl TypedValueParser<Value = Lane> {
    let lane = |name: String| LANES.into_iter().zip(Lane::ALL).find(|(known, _)| *known == name);
    PossibleValuesParser::new(LANES).map(move |name| lane(name).map_or(Lane::Tools, |(_, lane)| lane))
}

pub async fn execute(kernel: &Kernel, args: TrajArgs, output: &Output) -> Result<()> {
    let (id, terminal) = (SessionId(args.id), Term::stdout());
    let width = args.width.or(terminal.size_checked().map(|(_, columns)| columns)).unwrap_or(PIPED_WIDTH);
    let mut page = Page::new(output, width.clamp(MIN_WIDTH, MAX_WIDTH).into());

    let trajectory = kernel.trajectory_get(id.clone(), None).await?;
    let silence = if trajectory.live { now().saturating_sub(trajectory.clock) } else { 0 };
    let end = trajectory.end + silence.clamp(0, LONGEST_SILENCE_MS);
    // The last instant belongs to the axis too.
    let summary = || kernel.trajectory_summary(id.clone(), args.turn, None, trajectory.live.then_some(end + 1));
    let items = match args.find {
        Some(text) => Some(kernel.session_find(id.clone(), text).await?.into_iter().map(|hit| hit.item).collect()),
        None => None,
    };
    let marks = if args.failed { vec![SpanMark::Failure] } else { Vec::new() };
    let filter = SpanFilter { lanes: args.lanes, marks, turn: args.turn, items, ..SpanFilter::default() };

    let result = if let Some(span) = args.span {
        let detail = kernel.trajectory_span(id, span).await?;
        tables::detail(&mut page, &detail, end);
        json!(detail)
    } else if args.spans {
        if args.turn.is_some() {
            // It names a turn that does not exist.
            summary().await?;
        }
        let spans = all_spans(kernel, &id, &filter).await?;
        if output.json {
            output.json_line(&spans);
            return Ok(());
        }
        tables::spans(&mut page, &spans, end);
        json!(null)
    } else {
        let summary = summary().await?;
        let first = turn_span(kernel, &id, args.turn).await?;
        let only = first.as_ref().filter(|_| args.turn.is_some());
        let (from, until) = only.map_or((0, end), |turn| (turn.start, turn.end.unwrap_or(end).max(turn.start)));
        let range = TileRange { from, to: until + 1, cells: chart::cells(&page) };
        let tile = kernel.trajectory_tile(id.clone(), range, filter).await?;
        let session = kernel.session_page(id.clone(), None, 0).await?.session;
        tables::heading(&mut page, &session, args.turn, first.as_ref(), &summary);
        if trajectory.spans > 0 {
            chart::draw(&mut page, &trajectory, &tile, range);
        }
        let team = match session.team.is_some() && args.turn.is_none() {
            true => Some(kernel.trajectory_team(id.clone()).await?),
            false => None,
        };
        if let Some(team) = team.as_ref().filter(|team| team.tracks.len() > 1) {
            team::draw(&mut page, team);
        }
        if trajectory.spans > 0 {
            tables::summary(&mut page, &summary, end);
        }
        json!({ "session": id, "title": session.title, "trajectory": trajectory, "summary": summary, "range": range, "tile": tile, "team": team })
    };
    match output.json {
        true => output.json_line(&result),
        false => page.print(terminal.features().colors_supported()),
    }
    Ok(())
}

/// The span of this turn, or of the first.
async fn turn_span(kernel: &Kernel, id: &SessionId, turn: Option<TurnNumber>) -> Result<Option<Span>> {
    let filter = SpanFilter { kinds: vec![SpanKind::Turn], turn, ..SpanFilter::default() };
    Ok(kernel.trajectory_spans(id.clone(), filter, SpanCursor::After { span: 0 }, 1).await?.pop())
}

async fn all_spans(kernel: &Kernel, id: &SessionId, filter: &SpanFilter) -> Result<Vec<Span>> {
    let mut spans = Vec::<Span>::new();
    loop {
        let cursor = SpanCursor::After { span: spans.last().map_or(0, |span| span.id) };
        let more = kernel.trajectory_spans(id.clone(), filter.clone(), cursor, u32::MAX).await?;
        if more.is_empty() {
            return Ok(spans);
        }
        spans.extend(more);
    }
}
