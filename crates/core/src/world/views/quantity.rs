//! Quantities, as Kubernetes writes them.

use serde::{Deserialize, Deserializer};

/// The `storage` entry of a resource list, in bytes.
#[derive(Default, Deserialize)]
pub struct Storage {
    #[serde(default, deserialize_with = "quantity")]
    pub storage: u64,
}

fn quantity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let text = String::deserialize(deserializer)?;
    bytes(&text).ok_or_else(|| serde::de::Error::custom(format!("{text:?} is not a quantity")))
}

pub fn bytes(text: &str) -> Option<u64> {
    Some(value(text)?.round() as u64)
}

/// Formats a size exactly, in the largest binary unit that divides it.
pub fn of_bytes(bytes: u64) -> String {
    let power = (bytes.trailing_zeros() / 10).min(5);
    let unit = ["", "Ki", "Mi", "Gi", "Ti", "Pi"][power as usize];
    format!("{}{unit}", bytes >> (10 * power))
}

pub fn value(text: &str) -> Option<f64> {
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    let binary = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    let number = text.trim_end_matches(char::is_alphabetic);
    let suffix = &text[number.len()..];
    let power = |suffixes: &[&str]| suffixes.iter().position(|s| *s == suffix).map(|p| p as i32);
    let scale = (power(&binary).map(|power| 1024f64.powi(power)))
        .or_else(|| power(&decimal).map(|power| 1000f64.powi(power - 3)))?;
    Some(number.parse::<f64>().ok()? * scale)
}

#[cfg(test)]
mod tests {
    use super::bytes;

    #[test]
    fn parses_every_notation() {
        assert_eq!(bytes("1.5Gi"), Some(1_610_612_736));
        assert_eq!(bytes("2G"), Some(2_000_000_000));
        assert_eq!(bytes("12e6"), Some(12_000_000));
        assert_eq!(bytes("1288490188800m"), Some(1_288_490_189));
        assert_eq!(bytes("1GB"), None);
        for size in [0, 1, 1000, 3 << 29, 500 << 30, 1 << 62] {
            assert_eq!(bytes(&super::of_bytes(size)), Some(size));
        }
    }
}
