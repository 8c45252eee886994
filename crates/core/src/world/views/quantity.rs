//! Quantities, as Kubernetes writes them.

use serde::Deserialize;

use crate::world::Text;

/// The `storage` entry of a resource list.
#[derive(Default, Deserialize)]
pub struct Storage {
    #[serde(default)]
    pub storage: Size,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "Text")]
pub struct Size {
    pub bytes: u64,
    pub text: Text,
}

impl TryFrom<Text> for Size {
    type Error = String;

    fn try_from(text: Text) -> Result<Self, String> {
        let bytes = bytes(&text).ok_or_else(|| format!("{text:?} is not a quantity"))?;
        Ok(Self { bytes, text })
    }
}

pub fn bytes(text: &str) -> Option<u64> {
    Some(value(text)?.round() as u64)
}

/// Formats a size exactly, in the largest unit that divides it.
pub fn of_bytes(bytes: u64) -> String {
    let binary = (1..)
        .map(|power| 1024u64.pow(power))
        .zip(["Ki", "Mi", "Gi", "Ti", "Pi"]);
    let decimal = (1..)
        .map(|power| 1000u64.pow(power))
        .zip(["k", "M", "G", "T", "P"]);
    let units = binary.chain(decimal);
    let (scale, unit) = (units
        .filter(|(scale, _)| bytes.is_multiple_of(*scale))
        .max())
    .unwrap_or((1, ""));
    format!("{}{unit}", bytes / scale)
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
        assert_eq!(
            [10_000_000_000, 1000 << 20].map(super::of_bytes),
            ["10G", "1000Mi"]
        );
        for size in [0, 1, 1000, 3 << 29, 500 << 30, 1 << 62] {
            assert_eq!(bytes(&super::of_bytes(size)), Some(size));
        }
    }
}
