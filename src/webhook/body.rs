//! Reads a request's body within limits of size, time and total memory.

use std::time::Duration;

use anyhow::anyhow;
use axum::body::{Body, Bytes, HttpBody};
use http::StatusCode;
use http_body_util::BodyExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::Rejection;

/// A review holds two objects, and the API server accepts at most 3 MiB for one.
const MAX_BYTES: usize = 8 << 20;
const TOO_LARGE: &str = "the body is larger than 8 MiB";
const DEADLINE: Duration = Duration::from_secs(10);
/// Bodies up to this size, which is nearly all of them, do not count against [`LARGE_BODY_BYTES`].
const SMALL_BYTES: usize = 128 << 10;

/// Bytes that all larger bodies together may hold at one time.
static LARGE_BODY_BYTES: Semaphore = Semaphore::const_new(4 * MAX_BYTES);

pub struct Buffered {
    pub bytes: Bytes,
    _permit: Option<SemaphorePermit<'static>>,
}

pub async fn read(body: Body) -> Result<Buffered, Rejection> {
    let late = |_| {
        let why = format!("the body did not arrive within {DEADLINE:?}");
        Rejection(StatusCode::REQUEST_TIMEOUT, why)
    };
    timeout(DEADLINE, collect(body)).await.map_err(late)?
}

async fn collect(mut body: Body) -> Result<Buffered, Rejection> {
    let too_large = || Rejection(StatusCode::PAYLOAD_TOO_LARGE, TOO_LARGE.into());
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if announced > MAX_BYTES {
        return Err(too_large());
    }
    let (mut bytes, mut permit) = (Vec::new(), None::<SemaphorePermit>);
    while let Some(frame) = body.frame().await {
        let frame = frame
            .map_err(|error| Rejection::bad_request(anyhow!("cannot read the body: {error}")))?;
        let Some(data) = frame.data_ref() else {
            continue;
        };
        let size = bytes.len() + data.len();
        if size > MAX_BYTES {
            return Err(too_large());
        }
        // The usual review arrives in one piece, and needs neither a copy nor another wait.
        if bytes.is_empty() && size <= SMALL_BYTES && body.is_end_stream() {
            let bytes = data.clone();
            return Ok(Buffered {
                bytes,
                _permit: None,
            });
        }
        if size > SMALL_BYTES {
            let busy = "too many large reviews at once";
            let more = (LARGE_BODY_BYTES.try_acquire_many(data.len() as u32))
                .map_err(|_| Rejection(StatusCode::TOO_MANY_REQUESTS, busy.into()))?;
            match &mut permit {
                Some(permit) => permit.merge(more),
                None => permit = Some(more),
            }
        }
        bytes.extend_from_slice(data);
    }
    Ok(Buffered {
        bytes: bytes.into(),
        _permit: permit,
    })
}
