//! 128 bits of BLAKE3. Hashes are combined by adding them, so threads may work in any order.

use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hash(pub [u8; 16]);

impl Hash {
    /// The hash of empty input: no attributes, or only zeros.
    pub const ZERO: Self = Self([0; 16]);

    /// All parts but the last must have a fixed length.
    pub fn of(parts: &[&[u8]]) -> Self {
        match parts {
            [b""] => Self::ZERO,
            [part] => blake3::hash(part).into(),
            _ => blake3::hash(&parts.concat()).into(),
        }
    }

    /// The hash of a block without its trailing zeros, keyed by its index in the file.
    pub fn leaf(index: u64, data: &[u8]) -> Self {
        if data.is_empty() {
            return Self::ZERO;
        }
        let mut key = [0; 32];
        key[..8].copy_from_slice(&index.to_le_bytes());
        blake3::keyed_hash(&key, data).into()
    }

    pub fn pack(hashes: &[Self]) -> Vec<u8> {
        hashes.iter().flat_map(|hash| hash.0).collect()
    }

    pub fn unpack(bytes: &[u8]) -> Vec<Self> {
        bytes.as_chunks().0.iter().copied().map(Self).collect()
    }
}

/// Identifies a name in a folder listing. It is keyed by the pass, so a collision fails only one pass.
pub fn name_hash(pass: u32, name: &[u8]) -> u64 {
    u128::from_le_bytes(Hash::leaf(pass.into(), name).0) as u64
}

impl From<blake3::Hash> for Hash {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.as_bytes().as_chunks().0[0])
    }
}

impl AddAssign for Hash {
    fn add_assign(&mut self, other: Self) {
        let sum = u128::from_le_bytes(self.0).wrapping_add(u128::from_le_bytes(other.0));
        self.0 = sum.to_le_bytes();
    }
}

impl Sum for Hash {
    fn sum<I: Iterator<Item = Self>>(hashes: I) -> Self {
        let mut sum = Self::ZERO;
        hashes.for_each(|hash| sum += hash);
        sum
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
