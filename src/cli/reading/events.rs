//! Reads Events of type Warning. Only they say why an owner cannot create a pod, or what a driver refuses.

use k8s_openapi::api::core::v1::Event;

use super::Session;
use super::survey::cause;
use crate::cluster::{Api, ApiError};
use reseat_core::explain::forecast::{Survey, WarningEvent};
use reseat_core::world::escape;

pub async fn read_events(survey: &mut Survey, session: &Session) {
    match warnings_in(&session.api, &session.namespace).await {
        Ok(events) => survey.events = events,
        Err(error) => survey.note(
            "events",
            cause(&error),
            "no owner and no driver reports a failure",
        ),
    }
}

pub async fn warnings_in(api: &Api, namespace: &str) -> Result<Vec<WarningEvent>, ApiError> {
    let path = format!(
        "/api/v1/namespaces/{}/events?fieldSelector=type%3DWarning",
        escape(namespace)
    );
    let list = api.get("events", &path).await?.unwrap_or_default();
    let items = list["items"].as_array().into_iter().flatten();
    let events = items.filter_map(|item| serde_json::from_value(item.clone()).ok());
    Ok(events.filter_map(warning).collect())
}

fn warning(event: Event) -> Option<WarningEvent> {
    let repeated = event.series.and_then(|series| series.last_observed_time);
    let precise = repeated.or(event.event_time).map(|time| time.0);
    let object = event.involved_object;
    Some(WarningEvent {
        kind: object.kind?,
        name: object.name?,
        uid: object.uid.unwrap_or_default(),
        reason: event.reason?,
        at: precise.or(event.last_timestamp.map(|time| time.0))?,
        message: event.message?,
    })
}
