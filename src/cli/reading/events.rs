//! Reads FailedCreate Events, which say why a workload controller cannot create a pod.

use k8s_openapi::api::core::v1::Event;

use super::Session;
use super::survey::cause;
use reseat_core::explain::forecast::{FailedCreate, Survey};
use reseat_core::world::escape;

pub async fn read_failed_creates(survey: &mut Survey, session: &Session) {
    let namespace = escape(&session.namespace);
    let path = format!("/api/v1/namespaces/{namespace}/events?fieldSelector=reason%3DFailedCreate");
    match session.api.get("events", &path).await {
        Ok(list) => {
            let list = list.unwrap_or_default();
            let items = list["items"].as_array().into_iter().flatten();
            let events = items.filter_map(|item| serde_json::from_value(item.clone()).ok());
            survey.failed_creates = events.filter_map(failed_create).collect();
        }
        Err(error) => survey.note("events", cause(&error), "no owner failed to create a pod"),
    }
}

fn failed_create(event: Event) -> Option<FailedCreate> {
    let repeated = event.series.and_then(|series| series.last_observed_time);
    let precise = repeated.or(event.event_time).map(|time| time.0);
    Some(FailedCreate {
        owner_uid: event.involved_object.uid?,
        at: precise.or(event.last_timestamp.map(|time| time.0))?,
        message: event.message?,
    })
}
