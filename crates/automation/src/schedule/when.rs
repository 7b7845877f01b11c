//! `daily 09:00`, `every 5m` and cron expressions, and the instants that they stand for.

use std::cmp::Ordering;

use croner::errors::CronError;
use croner::parser::{CronParser, FixedTimeRule};
use croner::{CivilDateTime, Cron, CronDateTime, Resolution, Weekday};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Zoned};
use reins_protocol::{ReinsError, Result, SchedulePreview, Timestamp};

use super::Now;

pub const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;
const LONGEST_INTERVAL: i64 = 365 * DAY;
const MAX_CHARS: usize = 200;
const TIMES_SHOWN: usize = 3;

#[derive(Clone, Debug)]
pub enum When {
    /// So many milliseconds of elapsed time.
    Every(i64),
    /// A cron expression for every hour. It goes on through an hour that is repeated, as a rhythm should.
    Hourly(Box<Cron>),
    /// Times of day. Each runs once, even if the clocks skip it or repeat it.
    At(Box<Cron>),
}

/// The first times of a schedule that is saved now.
pub fn preview(text: &str, now: &Now) -> Result<SchedulePreview> {
    let next = When::parse(text)?.times(now.at, now.at, &now.zone);
    if next.is_empty() {
        return Err(mistake(text, "no date matches it"));
    }
    Ok(SchedulePreview { next, zone: now.zone.iana_name().map(str::to_owned) })
}

/// One spelling for what a keyboard in Chinese mode, or a stray space, makes of it.
pub fn tidy(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        '\u{FEFF}' => ' ',
        _ => c,
    };
    text.chars().map(narrow).collect::<String>().to_ascii_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl When {
    pub fn parse(text: &str) -> Result<Self> {
        if text.chars().nth(MAX_CHARS).is_some() {
            return Err(mistake("…", "it is over 200 characters long"));
        }
        let tidy = tidy(text);
        let parsed = match tidy.split(' ').collect::<Vec<_>>().as_slice() {
            ["daily", time] => daily(time).ok_or_else(|| "the time must be from 00:00 to 23:59".into()),
            ["every", length @ ..] => every(&length.concat()),
            [_, "*" | "*/1" | "0-23", _, _, _] | ["@hourly"] => {
                cron(&tidy, FixedTimeRule::SingleValue).map(Self::Hourly)
            }
            [_, _, _, _, _] => cron(&tidy, FixedTimeRule::All).map(Self::At),
            [nickname] if nickname.starts_with('@') => cron(&tidy, FixedTimeRule::All).map(Self::At),
            _ => Err("it has none of the three forms".into()),
        };
        parsed.map_err(|why| mistake(text, &why))
    }

    /// The first time that is later than `after`. An interval counts from `anchor`.
    pub fn next(&self, after: Timestamp, anchor: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::Every(length) => after.checked_add(length - after.checked_sub(anchor)?.rem_euclid(*length)),
            Self::Hourly(cron) | Self::At(cron) => {
                let from = jiff::Timestamp::from_second(after.div_euclid(1000)).ok()?.to_zoned(zone.clone());
                Some(cron.find_next_occurrence(&Local(from), false).ok()?.0.timestamp().as_millisecond())
            }
        }
    }

    pub fn times(&self, after: Timestamp, anchor: Timestamp, zone: &TimeZone) -> Vec<Timestamp> {
        let next = |time: &Timestamp| self.next(*time, anchor, zone);
        std::iter::successors(next(&after), next).take(TIMES_SHOWN).collect()
    }
}

fn mistake(text: &str, why: &str) -> ReinsError {
    ReinsError::invalid(format!("`{}` does not say when to run: {why}", text.trim()))
        .hint("Write `daily 09:00`, `every 5m` (m, h or d), or five cron fields such as `0 9 * * mon-fri`.")
}

fn daily(time: &str) -> Option<When> {
    let (hour, minute) = time.split_once(':').filter(|(_, minute)| minute.len() == 2)?;
    let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok()?);
    cron(&format!("{minute} {hour} * * *"), FixedTimeRule::All).ok().map(When::At)
}

fn every(length: &str) -> Result<When, String> {
    let (count, unit) = length.split_at(length.find(|c: char| !c.is_ascii_digit()).unwrap_or(length.len()));
    let unit = match unit {
        "m" | "min" | "mins" | "minute" | "minutes" => MINUTE,
        "h" | "hour" | "hours" => 60 * MINUTE,
        "d" | "day" | "days" => DAY,
        _ => return Err("an interval is a whole number of minutes, hours or days".into()),
    };
    let count = if count.is_empty() { Some(1) } else { count.parse::<i64>().ok() };
    let length = count.and_then(|count| count.checked_mul(unit));
    let length = length.filter(|length| (MINUTE..=LONGEST_INTERVAL).contains(length));
    length.map(When::Every).ok_or_else(|| "an interval is from one minute to 365 days".into())
}

fn cron(text: &str, rule: FixedTimeRule) -> Result<Box<Cron>, String> {
    if !text.is_ascii() {
        return Err("a cron expression has only digits, English names and punctuation".into());
    }
    let parser = CronParser::builder().fixed_time_rule(rule).build();
    parser.parse(text).map(Box::new).map_err(|error| match error {
        CronError::InvalidPattern(why) | CronError::IllegalCharacters(why) | CronError::ComponentError(why) => why,
        other => other.to_string(),
    })
}

/// croner's own support is for another major version of jiff.
#[derive(Clone)]
struct Local(Zoned);

impl CronDateTime for Local {
    fn to_civil(&self) -> CivilDateTime {
        let Self(time) = self;
        let part = |part: i8| u32::from(part.unsigned_abs());
        CivilDateTime::new(
            croner::CivilDate::from_parts_unchecked(time.year().into(), part(time.month()), part(time.day())),
            croner::CivilTime::from_parts_unchecked(part(time.hour()), part(time.minute()), part(time.second())),
        )
    }

    fn civil_weekday(&self) -> Weekday {
        Weekday::from_days_from_sunday(self.0.weekday().to_sunday_zero_offset().unsigned_abs().into())
    }

    fn resolve_civil(&self, civil: CivilDateTime) -> Result<Resolution<Self>, CronError> {
        let [month, day, hour, minute, second] =
            [civil.month(), civil.day(), civil.hour(), civil.minute(), civil.second()].map(|part| part as i8);
        let invalid = |_: jiff::Error| CronError::InvalidDate;
        let time = jiff::civil::DateTime::new(civil.year() as i16, month, day, hour, minute, second, 0);
        let found = self.0.time_zone().to_ambiguous_zoned(time.map_err(invalid)?);
        let earlier = found.clone().earlier().map(Self).map_err(invalid)?;
        Ok(match found.offset() {
            AmbiguousOffset::Unambiguous { .. } => Resolution::Single(earlier),
            AmbiguousOffset::Fold { .. } => Resolution::Ambiguous(earlier, Self(found.later().map_err(invalid)?)),
            AmbiguousOffset::Gap { .. } => Resolution::Gap,
        })
    }

    fn checked_add_seconds(&self, seconds: i64) -> Option<Self> {
        self.0.checked_add(SignedDuration::from_secs(seconds)).ok().map(Self)
    }

    fn cmp_instant(&self, other: &Self) -> Ordering {
        self.0.timestamp().cmp(&other.0.timestamp())
    }
}
