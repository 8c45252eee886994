//! The response to a review.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::StatusCode;
use json_patch::PatchOperation;
use serde::Serialize;
use serde_json::{Value, json};

use super::review::{API_VERSION, KIND};
use reseat_api::printable;

/// The default admits the object unchanged.
#[derive(Default)]
pub struct Reply {
    pub patch: Vec<PatchOperation>,
    pub warnings: Vec<String>,
    pub denial: Option<(StatusCode, String)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    api_version: &'a str,
    kind: &'a str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Value>,
}

impl Reply {
    pub fn result(&self) -> &'static str {
        match (&self.denial, self.patch.is_empty()) {
            (Some(_), _) => "denied",
            (None, true) => "allowed",
            (None, false) => "patched",
        }
    }

    pub fn to_json(&self, uid: &str) -> Vec<u8> {
        let patch = (!self.patch.is_empty()).then(|| STANDARD.encode(encode(&self.patch)));
        let status = |(code, message): &(StatusCode, String)| {
            let reason = code.canonical_reason().unwrap_or_default().replace(' ', "");
            json!({"code": code.as_u16(), "reason": reason, "message": printable(message, 1000)})
        };
        let response = Response {
            uid,
            allowed: self.denial.is_none(),
            patch_type: patch.as_ref().map(|_| "JSONPatch"),
            patch,
            warnings: self
                .warnings
                .iter()
                .map(|text| printable(text, 256))
                .collect(),
            status: self.denial.as_ref().map(status),
        };
        encode(&Envelope {
            api_version: API_VERSION,
            kind: KIND,
            response,
        })
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    // Room for the usual reply, so that the buffer never grows.
    let mut json = Vec::with_capacity(512);
    serde_json::to_writer(&mut json, value).expect("these types have only string keys");
    json
}
