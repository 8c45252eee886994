//! The verbs of the Kubernetes API. Paths come from [`Kind`] or [`Object::path`], and may carry a
//! query or a subresource.

use std::fmt;

use serde_json::{Value, json};

use super::{Https, Kind, Object, Reply};

#[derive(Clone)]
pub struct Api {
    pub(super) https: Https,
}

#[derive(Debug)]
pub struct ApiError {
    /// The HTTP status, or 0 if there was no answer.
    pub code: u16,
    pub message: String,
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for ApiError {}

type Result<T> = std::result::Result<T, ApiError>;

impl Api {
    pub fn new(https: Https) -> Self {
        Self { https }
    }

    /// The same server, as someone else.
    #[must_use]
    pub fn with_token(&self, token: &str) -> Self {
        Self::new(self.https.with_token(token))
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        Ok(self.send("GET", path, None)?.json())
    }

    pub fn find(&self, path: &str) -> Result<Option<Value>> {
        match self.get(path) {
            Err(error) if error.code == 404 => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn list(&self, path: &str) -> Result<Vec<Value>> {
        Ok(self.list_with_revision(path)?.0)
    }

    pub fn create(&self, object: &Value) -> Result<Value> {
        self.post(&Kind::of(object).collection(object.namespace()), object)
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        Ok(self.send("POST", path, Some(body))?.json())
    }

    /// A JSON merge patch.
    pub fn patch(&self, path: &str, patch: &Value) -> Result<Value> {
        Ok(self.send("PATCH", path, Some(patch))?.json())
    }

    pub fn delete(&self, path: &str) -> Result<Value> {
        self.delete_with(path, json!({}))
    }

    pub fn delete_with(&self, path: &str, options: Value) -> Result<Value> {
        let options = json!({"propagationPolicy": "Background"}).with(options);
        Ok(self.send("DELETE", path, Some(&options))?.json())
    }

    /// Any request, with the whole of a successful reply.
    pub fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Reply> {
        let content_type = match method {
            "PATCH" => "application/merge-patch+json",
            _ => "application/json",
        };
        let body = body.map(Value::to_string);
        let body = body.as_ref().map(|json| (content_type, json.as_bytes()));
        let (code, cause) = match self.https.request(method, path, body) {
            Ok(reply) if reply.code < 300 => return Ok(reply),
            Ok(reply) => match reply.json().text("/message") {
                "" => (reply.code, reply.body),
                message => (reply.code, message.to_owned()),
            },
            Err(error) => (0, format!("{error:#}")),
        };
        let message = format!("{method} {path}: {cause}");
        Err(ApiError { code, message })
    }

    /// The items, and the revision that they were read at.
    pub fn list_with_revision(&self, path: &str) -> Result<(Vec<Value>, u64)> {
        let mut list = self.get(path)?;
        let mut items = match list["items"].take() {
            Value::Array(items) => items,
            _ => Vec::new(),
        };
        // Items of built-in kinds do not say what they are.
        for item in &mut items {
            item["apiVersion"] = list["apiVersion"].clone();
            item["kind"] = list.text("/kind").trim_end_matches("List").into();
        }
        Ok((items, list.revision()))
    }
}
