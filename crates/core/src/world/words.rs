//! Sizes, times and counts as people say them.

use jiff::Timestamp;

use super::Kind;
use super::views::quantity;
use reseat_api::{CopyStatus, Duration, UNTIL_DROPPED};

/// Exact if a person could have written it so, such as `10G` or `1500Mi`, and otherwise rounded.
pub fn size(bytes: u64) -> String {
    let (rounded, exact) = (reseat_api::size(bytes), quantity::of_bytes(bytes));
    let is_short = bytes >= 1_000_000 && exact.trim_end_matches(char::is_alphabetic).len() <= 4;
    match is_short && quantity::bytes(&rounded) != Some(bytes) {
        true => exact,
        false => rounded,
    }
}

/// The size in the spelling that the user asked for, if it is that size.
pub fn size_as_asked(bytes: u64, asked: Option<&str>) -> String {
    let is_same =
        |text: &&str| text.ends_with(char::is_alphabetic) && quantity::bytes(text) == Some(bytes);
    asked
        .filter(is_same)
        .map_or_else(|| size(bytes), String::from)
}

/// How long a PV is kept from now: `for 24h`.
pub fn keep_time(now: Timestamp, until: Timestamp) -> String {
    match until == UNTIL_DROPPED {
        true => keep_end(until),
        false => format!("for {}", span(now, until)),
    }
}

/// The same with a date: `until 2030-01-31T00:00:00Z`.
pub fn keep_end(until: Timestamp) -> String {
    match until == UNTIL_DROPPED {
        true => "until reseat drop".into(),
        false => format!("until {}", time(until)),
    }
}

/// The time from one moment to a later one, in its two largest units: `45s`, `23h59m`, `7d`.
pub fn span(from: Timestamp, to: Timestamp) -> String {
    let seconds = to.duration_since(from).as_secs_f64().round().max(0.0) as u64;
    let (large, small) = match seconds {
        ..60 => return format!("{seconds}s"),
        60..3600 => ((seconds / 60, "m"), (seconds % 60, "s")),
        3600..172_800 => ((seconds / 3600, "h"), (seconds / 60 % 60, "m")),
        _ => ((seconds / 86_400, "d"), (seconds / 3600 % 24, "h")),
    };
    match small.0 {
        0 => format!("{}{}", large.0, large.1),
        _ => format!("{}{}{}{}", large.0, large.1, small.0, small.1),
    }
}

/// The share of a running pass that is done, and the same as `1Gi of 4Gi, 200Mi/s, 15s left`.
pub fn copied(copy: &CopyStatus) -> Option<(f64, String)> {
    let (total, done) = (copy.total_bytes, copy.done_bytes.min(copy.total_bytes));
    if copy.done || !copy.paired || total == 0 {
        return None;
    }
    let mut text = format!("{} of {}", size(done), size(total));
    if let Some(rate) = (copy.pass_sent_bytes.saturating_mul(1000))
        .checked_div(copy.pass_millis)
        .filter(|count| *count > 0)
    {
        let left = Duration::seconds(((total - done) / rate).min(u32::MAX.into()));
        let epoch = Timestamp::UNIX_EPOCH;
        text += &format!(
            ", {}/s, {} left",
            size(rate),
            span(epoch, left.after(epoch))
        );
    }
    Some((done as f64 / total as f64, text))
}

/// RFC 3339, to the second.
pub fn time(at: Timestamp) -> String {
    format!("{at:.0}")
}

pub fn serialize_time<S: serde::Serializer>(at: &Timestamp, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&time(*at))
}

/// A sort key that puts `db-2` before `db-10`.
pub fn by_ordinal(name: &str) -> (&str, usize, &str) {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem, name.len(), name)
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Up to five of `items` in a sentence.
pub fn listing<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(5)
        .map(|item| item.as_ref().into())
        .collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// An object as kubectl takes it: `pvc/data-db-0`.
pub fn object(kind: Kind, name: &str) -> String {
    let short = match kind {
        Kind::Claim => "pvc",
        Kind::Volume => "pv",
        Kind::Budget => "pdb",
        Kind::StatefulSet => "sts",
        Kind::Policy => "rsp",
        Kind::Operation => "podop",
        _ => &kind.name().to_lowercase(),
    };
    format!("{short}/{name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_tells_its_bytes_rate_and_time_left() {
        let pass = |done_bytes, pass_millis| {
            let copy = CopyStatus {
                paired: true,
                total_bytes: 4 << 30,
                done_bytes,
                pass_sent_bytes: done_bytes,
                pass_millis,
                ..CopyStatus::default()
            };
            copied(&copy).unwrap()
        };
        assert_eq!(pass(0, 0), (0.0, "0 B of 4Gi".into()));
        assert_eq!(
            pass(1 << 30, 8000),
            (0.25, "1Gi of 4Gi, 128Mi/s, 24s left".into())
        );
        assert_eq!(pass(u64::MAX, 1).0, 1.0);
        assert_eq!(copied(&CopyStatus::default()), None);
    }

    #[test]
    fn sizes_and_spans_are_short() {
        let sizes = [0, 1023, 10 << 30, 3 << 39, u64::MAX].map(size);
        assert_eq!(sizes, ["0 B", "1023 B", "10Gi", "1.5Ti", "16Ei"]);
        let written = ["10G", "1500Mi", "1.5Gi", "2500M", "512Mi"];
        assert_eq!(
            written.map(|text| size(quantity::bytes(text).unwrap())),
            written
        );
        assert_eq!(size_as_asked(1 << 29, Some("0.5Gi")), "0.5Gi");
        assert_eq!(size_as_asked(1 << 30, Some("0.5Gi")), "1Gi");
        assert_eq!(size_as_asked(1 << 30, Some("1073741824")), "1Gi");
        let after = |seconds| {
            span(
                Timestamp::UNIX_EPOCH,
                Timestamp::from_second(seconds).unwrap(),
            )
        };
        let spans = [-5, 59, 60, 86_399, 86_400, 7 * 86_400].map(after);
        assert_eq!(spans, ["0s", "59s", "1m", "23h59m", "24h", "7d"]);
    }
}
