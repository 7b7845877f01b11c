//! A lead and its children, a row each, on one axis.

use reins_protocol::{SpanKind, SpanStatus, TeamTrack, TeamTrajectory};

use super::words;
use crate::page::{Page, Piece, Tint, cut, one_line, padded};

const GUTTER: usize = 16;

pub fn draw(page: &mut Page, team: &TeamTrajectory) {
    let cells = page.width - GUTTER;
    page.section(("Everyone, on one axis", "全体成员，同一时间轴"));
    for (index, track) in team.tracks.iter().enumerate() {
        let name = if index == 0 { page.say(("Lead", "负责人")).to_owned() } else { one_line(&track.name) };
        let name = (Tint::Plain, padded(&cut(&name, GUTTER - 1), GUTTER));
        page.line([name].into_iter().chain(turns(track, team.end, cells)));
    }
    let length = words::duration(page, team.end);
    let rule = "─".repeat(cells.saturating_sub(console::measure_text_width(&length) + 3));
    page.line([(Tint::Faint, format!("{}0 {rule} {length}", " ".repeat(GUTTER)))]);
}

/// Whatever is there shows, however short.
fn turns(track: &TeamTrack, end: i64, cells: usize) -> Vec<Piece> {
    let cell = |at: i64| ((at as f64 / end.max(1) as f64 * cells as f64) as usize).min(cells - 1);
    let mut row = vec![(Tint::Plain, " ".to_owned()); cells];
    for bar in track.bars.iter().filter(|bar| bar.span.kind == SpanKind::Turn) {
        row[cell(bar.from)..=cell(bar.to)].fill((Tint::Plain, "▇".to_owned()));
        if bar.span.status == SpanStatus::Failed {
            row[cell(bar.to)] = (words::status(SpanStatus::Failed).1, "✗".to_owned());
        }
    }
    row
}
