//! Pod addresses that no other cluster on this machine hands out.

use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result};

use super::MOVER_PORT;

/// One of the blocks 127.N.0.0/16.
pub(super) struct Addresses {
    block: u8,
    last: u16,
    /// Listening at the block's first address reserves it, until this process ends.
    _reservation: TcpListener,
}

/// Stands in for 127.0.0.1 in the pod that has this address.
pub(super) fn loopback_of(pod: Ipv4Addr) -> Ipv4Addr {
    Ipv4Addr::from_bits(pod.to_bits() | 0x8000)
}

impl Addresses {
    pub fn reserve() -> Result<Self> {
        // Each process starts elsewhere: the movers of one that was just killed may still listen.
        let blocks = (1..=254).cycle().skip(std::process::id() as usize % 254);
        let reserve = |block| {
            let first = Ipv4Addr::new(127, block, 0, 1);
            Some(Self {
                block,
                last: 1,
                _reservation: TcpListener::bind((first, MOVER_PORT)).ok()?,
            })
        };
        (blocks.take(254).find_map(reserve))
            .with_context(|| format!("cannot listen on port {MOVER_PORT} of any 127.N.0.1"))
    }

    pub fn take(&mut self) -> Ipv4Addr {
        self.last = if self.last < 0x7ffe { self.last + 1 } else { 2 };
        let [high, low] = self.last.to_be_bytes();
        Ipv4Addr::new(127, self.block, high, low)
    }
}
