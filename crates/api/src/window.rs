//! Maintenance windows.

use croner::parser::{CronParser, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    /// When it opens, in the five fields of cron: minute, hour, day of month, month, day of week.
    #[schemars(length(max = 128), pattern(r"^ *[^ ]+( +[^ ]+){4} *$"))]
    pub schedule: String,
    /// How long it stays open, in elapsed time.
    pub duration: Duration,
    /// The schedule's time zone, such as Europe/Berlin.
    #[serde(default = "default_time_zone")]
    #[schemars(length(max = 64))]
    pub time_zone: String,
}

fn default_time_zone() -> String {
    "UTC".into()
}

impl Window {
    /// When it next opens. If it is open, that is no later than `now`.
    pub fn opening(&self, now: Timestamp) -> Result<Timestamp, String> {
        let (schedule, zone) = (&self.schedule, &self.time_zone);
        if self.duration.is_zero() {
            return Err(format!("the window {schedule:?} has a duration of 0s"));
        }
        let zone = TimeZone::get(zone).map_err(|_| format!("there is no time zone {zone:?}"))?;
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .year(Year::Disallowed);
        let cron = (parser.build().parse(schedule))
            .map_err(|error| format!("the schedule {schedule:?} is not valid: {error}"))?;
        let since = now.checked_sub(self.duration.to_std());
        let since = since.map_or(0, |time| time.as_second().max(0));
        let since = Timestamp::from_second(since).unwrap_or_default();
        let next = cron.find_next_occurrence(&since.to_zoned(zone), false);
        next.map(|time| time.timestamp())
            .map_err(|_| format!("the schedule {schedule:?} names a time that never comes"))
    }
}

/// The earliest opening, or None if there are no windows. One that is not valid closes them all.
pub fn opening(windows: &[Window], now: Timestamp) -> Result<Option<Timestamp>, String> {
    let openings: Result<Vec<_>, _> = windows.iter().map(|window| window.opening(now)).collect();
    Ok(openings?.into_iter().min())
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn at(now: &str, schedule: &str, duration: &str, zone: &str) -> String {
        let window = json!({"schedule": schedule, "duration": duration, "timeZone": zone});
        let now = format!("{now}Z").parse().unwrap();
        match from_value::<Window>(window).unwrap().opening(now) {
            Ok(at) if at <= now => "open".into(),
            Ok(at) => at.strftime("%Y-%m-%dT%H:%M").to_string(),
            Err(why) => why,
        }
    }

    #[test]
    fn a_window_is_open_from_its_start_until_just_before_its_end() {
        for (now, expected) in [
            ("2026-01-03T00:59:59.9", "2026-01-03T01:00"),
            ("2026-01-03T01:00", "open"),
            ("2026-01-03T04:59:59.9", "open"),
            ("2026-01-03T05:00", "2026-01-10T01:00"),
            ("2026-07-01T00:00", "2026-07-04T00:00"),
        ] {
            assert_eq!(
                at(now, "0 2 * * 6", "4h", "Europe/Berlin"),
                expected,
                "{now}"
            );
        }
    }

    /// Berlin's clocks jump from 02:00 to 03:00 on 29 March 2026, and back on 25 October, at 01:00 UTC.
    #[test]
    fn a_change_of_the_clocks_neither_skips_a_window_nor_opens_it_twice() {
        for (now, expected) in [
            ("2026-03-28T12:00", "2026-03-29T01:00"),
            ("2026-03-29T01:19", "open"),
            ("2026-03-29T01:20", "2026-03-30T00:30"),
            ("2026-10-24T12:00", "2026-10-25T00:30"),
            ("2026-10-25T00:49", "open"),
            ("2026-10-25T00:50", "2026-10-26T01:30"),
            ("2026-10-25T01:25", "2026-10-26T01:30"),
            ("2026-10-25T01:35", "2026-10-26T01:30"),
        ] {
            assert_eq!(
                at(now, "30 2 * * *", "20m", "Europe/Berlin"),
                expected,
                "{now}"
            );
        }
        // It lasts four hours as they pass, whatever the clocks show.
        let long = |now| at(now, "0 1 * * *", "4h", "Europe/Berlin");
        assert_eq!(long("2026-03-29T03:59"), "open");
        assert_eq!(long("2026-10-25T03:00"), "2026-10-26T00:00");
    }

    #[test]
    fn a_window_that_cannot_open_says_why() {
        for (schedule, duration, zone, why) in [
            ("0 2 * * 6", "4h", "Europe/Bonn", "no time zone"),
            ("0 25 * * 6", "4h", "UTC", "is not valid"),
            ("0 2 30 2 *", "4h", "UTC", "never comes"),
            ("0 2 * * 6", "0s", "UTC", "duration of 0s"),
        ] {
            let answer = at("2026-01-01T00:00", schedule, duration, zone);
            assert!(answer.contains(why), "{answer}");
        }
    }
}
