//! Lets workers that need the same fresh read share one request. A read serves everyone who asked
//! before it was sent, so sharing never makes a read less fresh.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::ApiError;
use reseat_core::world::{Kind, Read, Text};

/// When the last read that succeeded was sent. Holding the lock is the turn to read.
type Turn = tokio::sync::Mutex<Option<Instant>>;
type Subject = (Kind, Text, Option<Text>);

#[derive(Default)]
pub struct SharedReads(parking_lot::Mutex<HashMap<Subject, Weak<Turn>>>);

impl SharedReads {
    /// Runs `request`, unless an equal one is sent after this call and succeeds first.
    pub async fn make(
        &self,
        read: &Read,
        request: impl Future<Output = Result<(), ApiError>>,
    ) -> Result<(), ApiError> {
        let asked = Instant::now();
        let turn = self.turn(match read {
            Read::One(kind, namespace, name) => (*kind, namespace.clone(), Some(name.clone())),
            Read::All(kind, namespace) => (*kind, namespace.clone(), None),
            Read::Selected(..) | Read::Scale(..) | Read::Probe(_) => return request.await,
        });
        let mut last_sent = turn.lock().await;
        if last_sent.is_none_or(|sent| sent <= asked) {
            let sent = Instant::now();
            request.await?;
            *last_sent = Some(sent);
        }
        Ok(())
    }

    fn turn(&self, subject: Subject) -> Arc<Turn> {
        let mut turns = self.0.lock();
        turns.retain(|_, turn| turn.strong_count() > 0);
        let entry = turns.entry(subject).or_default();
        let turn = entry.upgrade().unwrap_or_default();
        *entry = Arc::downgrade(&turn);
        turn
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures::future::try_join_all;

    use super::*;

    #[tokio::test]
    async fn those_who_ask_during_a_read_share_the_next_one_and_not_that_one() {
        let (reads, read, sent) = (
            SharedReads::default(),
            Read::all(Kind::Node, ""),
            Cell::new(0),
        );
        let request = || async {
            sent.set(sent.get() + 1);
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
            Ok(())
        };
        try_join_all((0..10).map(|_| reads.make(&read, request())))
            .await
            .unwrap();
        assert_eq!(sent.get(), 2);
    }
}
