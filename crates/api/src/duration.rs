//! Durations as users type them: whole numbers with a unit, such as `90s`, `1h30m` or `7d`.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const UNITS: [(&str, u64); 5] = [
    ("d", 86_400_000),
    ("h", 3_600_000),
    ("m", 60_000),
    ("s", 1_000),
    ("ms", 1),
];
const MAX_LENGTH: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration {
    millis: u64,
}

impl Duration {
    pub const fn seconds(seconds: u64) -> Self {
        Self {
            millis: seconds * 1000,
        }
    }

    pub fn is_zero(self) -> bool {
        self.millis == 0
    }

    pub fn to_std(self) -> std::time::Duration {
        std::time::Duration::from_millis(self.millis)
    }

    /// The moment this long after `start`, or the end of time.
    pub fn after(self, start: Timestamp) -> Timestamp {
        start.checked_add(self.to_std()).unwrap_or(Timestamp::MAX)
    }
}

impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || {
            format!(
                "{text:?} is not a duration: write whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m"
            )
        };
        if text.is_empty() || text.len() > MAX_LENGTH {
            return Err(invalid());
        }
        let (mut rest, mut millis) = (text, 0);
        while !rest.is_empty() {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let (number, tail) = rest.split_at(digits);
            let letters = tail.bytes().take_while(u8::is_ascii_lowercase).count();
            let (unit, tail) = tail.split_at(letters);
            let scale = UNITS.iter().find(|(name, _)| *name == unit);
            match (number.parse::<u64>(), scale) {
                (Ok(number), Some((_, scale))) if digits <= 6 => millis += number * scale,
                _ => return Err(invalid()),
            }
            rest = tail;
        }
        Ok(Self { millis })
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0s");
        }
        // Hours read better than days for the usual 24h and 168h.
        let days = self.millis > 999 * 3_600_000;
        let mut rest = self.millis;
        for (unit, scale) in UNITS.iter().skip(usize::from(!days)) {
            if rest >= *scale {
                write!(f, "{}{unit}", rest / scale)?;
                rest %= scale;
            }
        }
        Ok(())
    }
}

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(de::Error::custom)
    }
}

impl JsonSchema for Duration {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Duration".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "maxLength": MAX_LENGTH,
            "x-kubernetes-validations": [{
                "rule": "self.matches('^([0-9]{1,6}(ms|s|m|h|d))+$')",
                "message": "must be a duration: whole numbers with ms, s, m, h or d, such as 0s, 90s or 1h30m",
            }],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_typed_and_print_back() {
        for (typed, millis, printed) in [
            ("0s", 0, "0s"),
            ("90s", 90_000, "1m30s"),
            ("1d", 86_400_000, "24h"),
            ("1h250ms", 3_600_250, "1h250ms"),
            ("365d", 31_536_000_000, "365d"),
        ] {
            let duration: Duration = typed.parse().unwrap();
            assert_eq!((duration.millis, &*duration.to_string()), (millis, printed));
        }
    }

    #[test]
    fn anything_else_is_refused_by_name() {
        for typed in ["", "-5m", "5", "1.5h", "1w", "5M", "m", " 5m", "1234567s"] {
            let error = typed.parse::<Duration>().unwrap_err();
            assert!(error.starts_with(&format!("{typed:?} is not")), "{error}");
        }
    }

    #[test]
    fn the_longest_duration_does_not_overflow_the_calendar() {
        let longest: Duration = "999999d".repeat(4).parse().unwrap();
        assert_eq!(longest.after(Timestamp::UNIX_EPOCH), Timestamp::MAX);
    }
}
