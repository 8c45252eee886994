//! The two labels that tell people who manages an object and when it would be replaced. They are
//! output only: no decision about an object's data reads them.

use crate::world::views::View;
use crate::world::{Decision, Edits, Effect, Verdict};
use reseat_api::{Reason, ReplaceMode, keys};

/// What to change so that the stamps read `wanted` (a controller id and a replace mode), or are gone.
pub fn stamp_edits<'a>(
    label: impl Fn(&str) -> Option<&'a str>,
    wanted: Option<(&str, ReplaceMode)>,
) -> Edits {
    let stamps = [
        (keys::CONTROLLER_ID, wanted.map(|(id, _)| id)),
        (
            keys::REPLACE,
            wanted.map(|(_, replace_mode)| replace_mode.as_str()),
        ),
    ];
    let wrong = stamps
        .into_iter()
        .filter(|(key, value)| label(key) != *value);
    wrong
        .map(|(key, value)| (key, value.map(String::from)))
        .collect()
}

/// Removes a request label that an object was created with, if the webhook did not.
pub fn strip_requests_from_creation(object: &impl View) -> Option<Decision> {
    let key = object.meta().requests_at_creation().next()?;
    let message = format!(
        "{key} was ignored and removed: it was set by whoever created the object, as a template would; to ask, use kubectl label"
    );
    let notice = Verdict::new(Reason::RequestIgnored, message).about(object);
    Some(Decision::announce(
        Effect::SetLabels(object.pin(), vec![(key, None)]),
        notice,
    ))
}
