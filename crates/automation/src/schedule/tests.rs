use jiff::tz::TimeZone;
use reins_protocol::{Access, ErrorCode, Schedule, ScheduleDraft, ScheduleJob, TurnStatus};
use tempfile::TempDir;

use super::*;

// As rules, so that no test depends on the machine's database of zones.
const NEW_YORK: &str = "EST5EDT,M3.2.0,M11.1.0";
const BERLIN: &str = "CET-1CEST,M3.5.0,M10.5.0/3";
const LORD_HOWE: &str = "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0";
const HAVANA: &str = "CST5CDT,M3.2.0/0,M11.1.0/1";

fn at(time: &str, zone: &str) -> Now {
    Now { at: time.parse::<jiff::Timestamp>().unwrap().as_millisecond(), zone: TimeZone::posix(zone).unwrap() }
}

/// At this time on 1 January 2030.
fn utc(time: &str) -> Now {
    at(&format!("2030-01-01T{time}Z"), "UTC0")
}

fn times(when: &str, now: &Now) -> String {
    let shown = |time| jiff::Timestamp::from_millisecond(time).unwrap().to_zoned(now.zone.clone());
    let times = preview(when, now).unwrap().next.into_iter().map(|time| shown(time).strftime("%d %H:%M%z").to_string());
    times.collect::<Vec<_>>().join(", ")
}

fn draft(name: &str, when: &str) -> ScheduleDraft {
    let job = ScheduleJob::Prompt { text: "Tidy up".into(), harness: "pi".into(), model: None, worktree: false };
    ScheduleDraft { name: name.into(), when: when.into(), cwd: "/p".into(), access: Access::Ask, job }
}

struct Home {
    book: Book,
    id: String,
    folder: TempDir,
}

impl Home {
    fn with(draft: ScheduleDraft, now: &Now) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let book = Book::new(folder.path());
        Self { id: book.save(None, draft, now).unwrap(), book, folder }
    }

    /// Looks as the scheduler does, and ends the run if one begins.
    fn runs(&self, now: &Now, status: TurnStatus) -> bool {
        let outcome = Outcome { status, message: (status == TurnStatus::Failed).then(|| "It broke".into()) };
        let ticket = self.book.begin_if_due(&self.id, now).unwrap();
        ticket.map(|ticket| self.book.end(ticket, outcome, now.at).unwrap()).is_some()
    }

    fn fires(&self, now: &Now) -> bool {
        self.runs(now, TurnStatus::Completed)
    }

    fn shown(&self, now: &Now) -> Schedule {
        self.book.read().unwrap().0.into_iter().find(|record| record.id == self.id).unwrap().view(now, true)
    }
}

#[test]
fn each_form_gives_its_times_however_it_is_typed() {
    let now = utc("08:30");
    for daily in ["daily 09:00", " Daily  9:00 ", "ｄａｉｌｙ\u{3000}０９：００", "0 9 * * *"] {
        assert_eq!(times(daily, &now), "01 09:00+0000, 02 09:00+0000, 03 09:00+0000", "{daily}");
    }
    for interval in ["every 90m", "EVERY 90 minutes"] {
        assert_eq!(times(interval, &now), "01 10:00+0000, 01 11:30+0000, 01 13:00+0000");
    }
    assert_eq!(times("0 7 * * Fri-Sat", &now), "04 07:00+0000, 05 07:00+0000, 11 07:00+0000");
    assert_eq!(times("@hourly", &now), "01 09:00+0000, 01 10:00+0000, 01 11:00+0000");
}

#[test]
fn what_names_no_time_is_refused() {
    let long = "1,".repeat(200);
    let intervals = ["every", "every 0m", "every 30s", "every 1.5h", "every -5m", "every 99999999999999999999d"];
    let others = ["", "daily", "daily 24:00", "daily 9:5", "* * * * * *", "61 * * * *", "*/0 * * * *", "@reboot", "@x"];
    for when in intervals.into_iter().chain(others).chain(["0 0 30 2 *", "0 9 * * 周一", &long]) {
        assert_eq!(preview(when, &utc("08:00")).unwrap_err().code, ErrorCode::Invalid, "{when}");
    }
}

#[test]
fn a_time_that_the_clocks_skip_runs_once_when_they_land() {
    let now = at("2030-03-09T12:00Z", NEW_YORK);
    assert_eq!(times("daily 02:30", &now), "10 03:00-0400, 11 02:30-0400, 12 02:30-0400");
    assert_eq!(times("*/20 2 * * *", &now), "10 03:00-0400, 11 02:00-0400, 11 02:20-0400");
    assert_eq!(times("0 2,3 * * *", &now), "10 03:00-0400, 11 02:00-0400, 11 03:00-0400");
    assert_eq!(times("daily 09:00", &now), "09 09:00-0500, 10 09:00-0400, 11 09:00-0400");
    assert_eq!(times("@daily", &at("2030-03-09T12:00Z", HAVANA)), "10 01:00-0400, 11 00:00-0400, 12 00:00-0400");
    let half_an_hour = at("2030-10-05T00:00Z", LORD_HOWE);
    assert_eq!(times("daily 02:15", &half_an_hour), "06 02:30+1100, 07 02:15+1100, 08 02:15+1100");
}

#[test]
fn a_time_that_the_clocks_repeat_runs_once_and_a_rhythm_goes_on() {
    let now = at("2030-11-03T04:45Z", NEW_YORK);
    assert_eq!(times("daily 01:30", &now), "03 01:30-0400, 04 01:30-0500, 05 01:30-0500");
    assert_eq!(times("*/30 1 * * *", &now), "03 01:00-0400, 03 01:30-0400, 04 01:00-0500");
    assert_eq!(times("0 * * * *", &now), "03 01:00-0400, 03 01:00-0500, 03 02:00-0500");
    assert_eq!(times("every 1h", &now), "03 01:45-0400, 03 01:45-0500, 03 02:45-0500");

    let home = Home::with(draft("", "daily 01:30"), &now);
    let fired =
        ["05:30", "06:00", "06:30", "07:00"].map(|time| home.fires(&at(&format!("2030-11-03T{time}Z"), NEW_YORK)));
    assert_eq!(fired, [true, false, false, false]);
}

#[test]
fn times_that_were_missed_become_one_run() {
    let home = Home::with(draft("", "every 5m"), &utc("08:00"));
    assert_eq!(
        ["08:04", "14:02", "14:02", "14:04", "14:05"].map(|time| home.fires(&utc(time))),
        [false, true, false, false, true]
    );
    let due: Vec<_> = home.shown(&utc("14:05")).runs.iter().map(|run| run.due_at.unwrap()).collect();
    assert_eq!(due, [utc("14:05").at, utc("08:05").at]);
}

#[test]
fn a_clock_that_is_set_back_neither_repeats_a_run_nor_stalls() {
    let home = Home::with(draft("", "daily 09:00"), &utc("08:00"));
    assert_eq!(["09:00", "08:50", "09:00"].map(|time| home.fires(&utc(time))), [true, false, false]);
    assert!(home.fires(&at("2040-01-01T12:00Z", "UTC0")));
    let fired = ["08:00", "09:00"].map(|time| home.fires(&at(&format!("2030-01-02T{time}Z"), "UTC0")));
    assert_eq!(fired, [false, true]);

    let home = Home::with(draft("", "every 5m"), &utc("09:00"));
    assert_eq!(["08:01", "08:05"].map(|time| home.fires(&utc(time))), [false, true]);
}

#[test]
fn a_change_of_zone_keeps_to_one_run_a_date() {
    let home = Home::with(draft("", "daily 09:00"), &at("2030-01-01T07:00Z", BERLIN));
    assert!(home.fires(&at("2030-01-01T08:00Z", BERLIN)));
    assert!(!home.fires(&at("2030-01-01T14:00Z", NEW_YORK)));
    assert!(!home.fires(&at("2030-01-02T08:00Z", NEW_YORK)));
    assert!(home.fires(&at("2030-01-02T14:00Z", NEW_YORK)));
    // It is 05:00 in New York, and back in Berlin that day's 09:00 has gone by.
    assert!(home.fires(&at("2030-01-03T10:00Z", BERLIN)));
    assert!(!home.fires(&at("2030-01-03T14:00Z", BERLIN)));
}

#[test]
fn runs_never_overlap() {
    let home = Home::with(draft("Tidy", "every 5m"), &utc("08:00"));
    let elsewhere = Book::new(home.folder.path());
    let ticket = elsewhere.begin_now("tidy", &utc("08:04")).unwrap();
    assert!(!home.fires(&utc("08:05")));
    assert_eq!(home.book.begin_now("Tidy", &utc("08:06")).err().unwrap().code, ErrorCode::Busy);
    assert!(home.book.recover(&utc("08:06")).unwrap().is_empty());

    let run = elsewhere.end(ticket, Outcome::of(TurnStatus::Completed), utc("08:07").at).unwrap();
    assert_eq!((run.status, run.skipped, run.due_at), (TurnStatus::Completed, 1, None));
    assert_eq!(["08:08", "08:10"].map(|time| home.fires(&utc(time))), [false, true]);
}

#[test]
fn three_failures_in_a_row_switch_it_off() {
    use TurnStatus::{Cancelled, Completed, Failed, Interrupted};
    let home = Home::with(draft("", "every 1h"), &utc("00:00"));
    for (hour, status) in
        [Failed, Failed, Completed, Failed, Cancelled, Failed, Interrupted, Failed].into_iter().enumerate()
    {
        assert!(home.runs(&utc(&format!("0{}:00", hour + 1)), status), "{hour}");
    }
    let shown = home.shown(&utc("08:00"));
    assert_eq!((shown.enabled, shown.next.len(), shown.halt.unwrap().reason.as_str()), (false, 0, "It broke"));
    assert!(!home.fires(&utc("12:00")));

    home.book.switch(&home.id, true, &utc("12:30")).unwrap();
    let shown = home.shown(&utc("12:30"));
    assert_eq!((shown.failures, shown.halt, shown.next[0]), (0, None, utc("13:30").at));
}

#[test]
fn a_run_that_was_cut_off_is_interrupted_unless_it_is_a_workflows() {
    let job = ScheduleJob::Workflow { workflow: "/flows/每晚.toml".into(), inputs: Default::default() };
    let home = Home::with(draft("", "every 1h"), &utc("08:00"));
    let workflow = home.book.save(None, ScheduleDraft { job, ..draft("", "every 1h") }, &utc("08:00")).unwrap();
    for key in [home.id.as_str(), "每晚"] {
        let ticket = home.book.begin_now(key, &utc("08:01")).unwrap();
        home.book.note_session(&ticket.id, "s".into()).unwrap();
    }
    assert_eq!(home.shown(&utc("08:02")).runs[0].status, TurnStatus::Interrupted);
    let resumed: Vec<_> = home.book.recover(&utc("08:02")).unwrap().into_iter().map(|ticket| ticket.id).collect();
    assert_eq!(resumed, [workflow]);
    assert!(home.book.recover(&at("2030-01-03T00:00Z", "UTC0")).unwrap().is_empty());
}

#[test]
fn there_are_fifty_at_most_each_with_a_name_of_its_own() {
    let now = utc("08:00");
    let home = Home::with(draft("", "every 1h"), &now);
    assert_eq!(home.book.save(None, draft("TIDY UP", "every 1h"), &now).unwrap_err().code, ErrorCode::Exists);
    for _ in 1..MAX_SCHEDULES {
        home.book.save(None, draft("", "every 1h"), &now).unwrap();
    }
    assert!(home.book.save(None, draft("", "every 1h"), &now).unwrap_err().message.contains("50"));
    home.book.save(Some("Tidy up 50"), draft("Last", "every 2h"), &now).unwrap();
    home.book.remove("last").unwrap();
    assert_eq!(home.book.remove("../last").unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_stops_no_other() {
    let home = Home::with(draft("", "every 1h"), &utc("08:00"));
    let folder = home.folder.path().join("schedules");
    let own = folder.join(format!("{}.json", home.id));
    let text = std::fs::read_to_string(&own).unwrap();
    std::fs::write(&own, format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).unwrap();
    std::fs::write(folder.join("copy.json"), text).unwrap();
    std::fs::write(folder.join("cut.json"), "{").unwrap();
    let (records, problems) = home.book.read().unwrap();
    assert_eq!((records.len(), problems.len()), (1, 2));
    assert!(home.fires(&utc("09:00")));
}
