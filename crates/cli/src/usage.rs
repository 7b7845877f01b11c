//! `reins usage`.

use clap::{Args, ValueEnum};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{ToSpan, Zoned};
use reins_kernel::{Kernel, MAX_USAGE_DAYS};
use reins_protocol::{
    AccountLimits, Credits, RateLimit, ReinsError, Result, Sum, Timestamp, Tokens, UsageBy, UsageDay, UsageGroup,
    UsageTotal,
};
use serde::Serialize;
use serde_json::json;

use crate::output::{Output, table};

#[derive(Args)]
pub struct UsageArgs {
    /// How many days, up to and with today, in this machine's time zone
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_USAGE_DAYS)))]
    pub days: u16,
    /// What each row is
    #[arg(long, default_value = "harness")]
    pub by: UsageRows,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum UsageRows {
    Day,
    Harness,
    Model,
    Account,
    Project,
}

/// What a row is of, and what it used.
#[derive(Serialize)]
struct Row {
    /// The day, model, account or folder.
    name: Option<String>,
    harness: Option<String>,
    #[serde(flatten)]
    total: UsageTotal,
}

pub async fn execute(kernel: &Kernel, UsageArgs { days, by }: UsageArgs, output: &Output) -> Result<()> {
    let now = Zoned::now();
    let (dates, midnights) = calendar(&now, days).map_err(ReinsError::internal)?;
    let grouping = match by {
        UsageRows::Day | UsageRows::Harness => UsageBy::Harness,
        UsageRows::Model => UsageBy::Model,
        UsageRows::Account => UsageBy::Account,
        UsageRows::Project => UsageBy::Project,
    };
    let report = kernel.usage_report(midnights, grouping).await?;
    let limits = kernel.usage_limits().await?;

    let day =
        |UsageDay { day, total }| Row { name: dates.get(day as usize).map(Date::to_string), harness: None, total };
    let group = |UsageGroup { harness, name, total, .. }| Row { name, harness: harness.map(|id| id.0), total };
    let rows: Vec<_> = match by {
        UsageRows::Day => report.days.into_iter().map(day).collect(),
        _ => report.groups.into_iter().map(group).collect(),
    };
    let (from, to) = (dates.first().unwrap_or(&now.date()).to_string(), now.date().to_string());
    let result = json!({ "from": from, "to": to, "total": report.total, "rows": rows, "limits": limits });
    output.result(&result, || {
        let usage = usage_table(&rows, &report.total, by, output);
        format!("{from} – {to}\n\n{usage}\n{}", limits_table(&limits, now.time_zone(), output))
    });
    Ok(())
}

/// The last `days` dates up to today; and when each begins, and the last ends. Not every day has 24 hours.
fn calendar(now: &Zoned, days: u16) -> Result<(Vec<Date>, Vec<Timestamp>), jiff::Error> {
    let first = now.date().checked_sub((i32::from(days) - 1).days())?;
    let mut dates: Vec<_> = first.series(1.day()).take(usize::from(days) + 1).collect();
    let start = |date: &Date| date.to_zoned(now.time_zone().clone()).map(|start| start.timestamp().as_millisecond());
    let midnights = dates.iter().map(start).collect::<Result<_, _>>()?;
    dates.pop();
    Ok((dates, midnights))
}

fn usage_table(rows: &[Row], total: &UsageTotal, by: UsageRows, output: &Output) -> String {
    if rows.is_empty() {
        return output.say(("No turn ran on these days.\n", "这些天没有运行过任何轮次。\n")).to_owned();
    }
    let unnamed = match by {
        UsageRows::Model => Some(output.say(("default model", "默认模型"))),
        UsageRows::Account => Some(output.say(("default account", "默认账号"))),
        _ => None,
    };
    let unknown = output.say(("unknown", "未知"));
    let line = |label: String, used: &UsageTotal| {
        let tokens = |part: fn(Tokens) -> u64| figure(&used.tokens, unknown, |tokens| thousands(part(tokens)));
        let credits = |Credits { harness, sum }: &Credits| figure(sum, unknown, |sum| format!("{sum:.2} {harness}"));
        [
            label,
            used.turns.to_string(),
            tokens(|tokens| tokens.input),
            tokens(|tokens| tokens.cached),
            tokens(|tokens| tokens.output),
            figure(&used.cost_usd, unknown, |cost| format!("${cost:.*}", if cost < 0.1 { 4 } else { 2 })),
            used.credits.iter().map(credits).collect::<Vec<_>>().join(", "),
        ]
    };
    let credits = if total.credits.is_empty() { ("", "") } else { ("credits", "积分") };
    let head = [
        ("", ""),
        ("turns", "轮次"),
        ("input", "输入"),
        ("cached", "缓存"),
        ("output", "输出"),
        ("cost", "费用"),
        credits,
    ];
    let mut lines = vec![head.map(|words| output.say(words).to_owned())];
    for Row { name, harness, total } in rows {
        let label: Vec<_> = harness.as_deref().into_iter().chain(name.as_deref().or(unnamed)).collect();
        lines.push(line(label.join(" · "), total));
    }
    lines.push(line(output.say(("total", "合计")).to_owned(), total));
    let partial = lines.iter().flat_map(|line| &line[1..]).any(|cell| cell.contains('≥'));
    let note =
        ("≥: some turns did not report this, so the sum is partial.\n", "≥：部分轮次未报告此项，合计并不完整。\n");
    table(&lines) + if partial { output.say(note) } else { "" }
}

fn figure<T: Copy>(sum: &Sum<T>, unknown: &str, write: impl Fn(T) -> String) -> String {
    match sum.value {
        None => unknown.to_owned(),
        Some(value) if sum.unreported > 0 => format!("≥ {}", write(value)),
        Some(value) => write(value),
    }
}

fn thousands(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", thousands(count / 1000), count % 1000) }
}

fn limits_table(accounts: &[AccountLimits], zone: &TimeZone, output: &Output) -> String {
    let line = |AccountLimits { harness, account, .. }: &AccountLimits, window: &RateLimit| {
        let length = window.minutes.map(|minutes| match minutes {
            _ if minutes % (24 * 60) == 0 => format!("{}{}", minutes / (24 * 60), output.say(("d", " 天"))),
            _ if minutes % 60 == 0 => format!("{}{}", minutes / 60, output.say(("h", " 小时"))),
            _ => format!("{minutes}{}", output.say(("m", " 分钟"))),
        });
        let resets = window.resets_at.and_then(|at| jiff::Timestamp::from_millisecond(at).ok());
        let or_unknown = |text: Option<String>| text.unwrap_or_else(|| output.say(("unknown", "未知")).to_owned());
        [
            account.as_ref().map_or_else(|| harness.to_string(), |account| format!("{harness} · {account}")),
            length.into_iter().chain(window.label.clone()).collect::<Vec<_>>().join(" "),
            or_unknown(window.used_percent.map(|used| format!("{used:.0}%"))),
            or_unknown(resets.map(|at| at.to_zoned(zone.clone()).strftime("%F %R").to_string())),
        ]
    };
    let head = [("rate limit", "用量上限"), ("window", "周期"), ("used", "已用"), ("resets", "重置时间")];
    let mut lines = vec![head.map(|words| output.say(words).to_owned())];
    for account in accounts {
        lines.extend(account.windows.iter().map(|window| line(account, window)));
    }
    if accounts.is_empty() { String::new() } else { table(&lines) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_follow_the_clocks_when_they_change() {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let now = jiff::civil::date(2026, 3, 9).at(23, 59, 0, 0).to_zoned(zone).unwrap();
        let (dates, midnights) = calendar(&now, 3).unwrap();
        assert_eq!(dates.iter().map(|date| date.day()).collect::<Vec<_>>(), [7, 8, 9]);
        let hours = midnights.windows(2).map(|day| (day[1] - day[0]) / 3_600_000);
        assert_eq!(hours.collect::<Vec<_>>(), [24, 23, 24]);
    }
}
