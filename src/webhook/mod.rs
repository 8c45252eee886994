//! The admission webhook, at POST /mutate.
//!
//! Pods, PVCs and PodOperations are patched from the cache and always admitted. Only an eviction
//! can be denied, or cause a request to the API server.

mod affinity;
mod body;
mod eviction;
#[cfg(fuzzing)]
#[path = "../../sandbox/fuzz/review.rs"]
mod fuzz;
#[cfg(test)]
mod properties;
mod reply;
mod review;
mod sign;
mod stamp;
mod steer;
mod storage;
mod warnings;

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use http::{HeaderValue, StatusCode, Uri, header};

use crate::controller::Controller;
use crate::metrics;
use reply::Reply;
use review::{Review, Subject};
use stamp::patch;

const JSON: HeaderValue = HeaderValue::from_static("application/json");

pub fn router(controller: Arc<Controller>) -> Router {
    Router::new()
        .route("/mutate", post(mutate))
        .with_state(controller)
}

/// The HTTP error for a request that is not a valid AdmissionReview.
#[derive(Debug)]
pub struct Rejection(pub StatusCode, pub String);

impl Rejection {
    fn bad_request(error: anyhow::Error) -> Self {
        Self(StatusCode::BAD_REQUEST, format!("{error:#}"))
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        metrics::ADMISSIONS
            .with_label_values(&["other", "invalid"])
            .inc();
        (self.0, reseat_api::printable(&self.1, 300) + "\n").into_response()
    }
}

async fn mutate(
    State(controller): State<Arc<Controller>>,
    uri: Uri,
    body: Body,
) -> Result<Response, Rejection> {
    let body = body::read(body).await?;
    let _timer = metrics::ADMISSION_DURATION.start_timer();
    let review = Review::parse(&body.bytes)?;
    let subject = review.subject();
    let reply = match subject {
        _ if !controller.is_ready() => Reply::default(),
        Subject::Pod | Subject::Claim => admit(&controller, &review, &body.bytes),
        Subject::Eviction => {
            eviction::answer(&controller, &review, uri.query().unwrap_or_default()).await
        }
        Subject::Operation if !controller.observe_only => Reply {
            patch: controller.with_inputs(|inputs| sign::patch(inputs, &body.bytes)),
            ..Reply::default()
        },
        Subject::Operation | Subject::Other => Reply::default(),
    };
    metrics::ADMISSIONS
        .with_label_values(&[subject.as_str(), reply.result()])
        .inc();
    let json = [(header::CONTENT_TYPE, JSON)];
    Ok((json, reply.to_json(&review.uid)).into_response())
}

fn admit(controller: &Controller, review: &Review, body: &[u8]) -> Reply {
    let is_acting = !controller.observe_only && controller.is_leader_alive();
    controller.with_inputs(|inputs| {
        let (mut patch, mut warnings) = patch(inputs, review, is_acting);
        let steered = steer::patch(inputs, review, !patch.is_empty());
        patch.extend(
            steered
                .is_empty()
                .then(|| storage::patch(inputs, review, body))
                .flatten()
                .unwrap_or(steered),
        );
        patch.extend(affinity::patch(inputs, review, body));
        if controller.observe_only {
            if !patch.is_empty() {
                metrics::OBSERVED_EFFECTS
                    .with_label_values(&["patch-admission"])
                    .inc();
            }
            return Reply::default();
        }
        warnings.extend(warnings::about_new_requests(inputs, review, is_acting));
        Reply {
            patch,
            warnings,
            denial: None,
        }
    })
}
