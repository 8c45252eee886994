//! The Events in which owners say why they cannot create a pod.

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
            let items = list
                .iter()
                .filter_map(|it| it["items"].as_array())
                .flatten();
            let events = items.filter_map(|it| serde_json::from_value(it.clone()).ok());
            survey.failed_creates = events.filter_map(failed_create).collect();
        }
        Err(error) => survey.note("events", cause(&error), "no owner failed to create a pod"),
    }
}

fn failed_create(event: Event) -> Option<FailedCreate> {
    let repeated = event.series.and_then(|it| it.last_observed_time);
    let precise = repeated.or(event.event_time).map(|it| it.0);
    Some(FailedCreate {
        owner_uid: event.involved_object.uid?,
        at: precise.or(event.last_timestamp.map(|it| it.0))?,
        message: event.message?,
    })
}
