//! Reads a request's body within limits of size, time and total memory.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http::StatusCode;
use http_body_util::BodyExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::Rejection;

/// A review holds two objects, and the API server accepts at most 3 MiB for one.
const LARGEST: usize = 8 << 20;
const DEADLINE: Duration = Duration::from_secs(10);
/// Bodies up to this size, which is nearly all, take nothing from the shared allowance.
const ORDINARY: usize = 128 << 10;

/// Bytes that all larger bodies together may hold at one time.
static ALLOWANCE: Semaphore = Semaphore::const_new(4 * LARGEST);

pub struct Held {
    pub bytes: Bytes,
    _share: Option<SemaphorePermit<'static>>,
}

pub async fn read(body: Body) -> Result<Held, Rejection> {
    let late = |_| {
        let why = format!("the body did not arrive within {DEADLINE:?}");
        Rejection(StatusCode::REQUEST_TIMEOUT, why)
    };
    timeout(DEADLINE, collect(body)).await.map_err(late)?
}

async fn collect(mut body: Body) -> Result<Held, Rejection> {
    let reject = |code, why: &str| Rejection(code, why.into());
    let too_large = || {
        reject(
            StatusCode::PAYLOAD_TOO_LARGE,
            "the body is larger than 8 MiB",
        )
    };
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if announced > LARGEST {
        return Err(too_large());
    }
    let (mut bytes, mut share) = (Vec::new(), None::<SemaphorePermit>);
    while let Some(frame) = body.frame().await {
        let frame = frame
            .map_err(|error| Rejection::bad_request(format!("cannot read the body: {error}")))?;
        let Some(data) = frame.data_ref() else {
            continue;
        };
        let size = bytes.len() + data.len();
        if size > LARGEST {
            return Err(too_large());
        }
        // The usual review arrives in one piece, and needs neither a copy nor another wait.
        if bytes.is_empty() && size <= ORDINARY && body.is_end_stream() {
            let bytes = data.clone();
            return Ok(Held {
                bytes,
                _share: None,
            });
        }
        if size > ORDINARY {
            let busy = "too many large reviews at once";
            let more = (ALLOWANCE.try_acquire_many(data.len() as u32))
                .map_err(|_| reject(StatusCode::TOO_MANY_REQUESTS, busy))?;
            match &mut share {
                Some(share) => share.merge(more),
                None => share = Some(more),
            }
        }
        bytes.extend_from_slice(data);
    }
    Ok(Held {
        bytes: bytes.into(),
        _share: share,
    })
}
