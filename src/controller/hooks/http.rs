//! One GET for an http hook. What it reports ends up in a status that tenants read, so it never
//! quotes the answer.

use std::net::{IpAddr, SocketAddr};

use axum::body::Bytes;
use http::{Request, header};
use http_body_util::{BodyExt, Empty, LengthLimitError, Limited};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use reseat_api::{Expectation, HttpHook};
use reseat_core::world::HookOutcome;

const LARGEST_ANSWER: usize = 1 << 20;

/// Passes, or says why not.
pub async fn call(address: IpAddr, hook: &HttpHook) -> Result<(), HookOutcome> {
    let stream = TcpStream::connect((address, hook.port)).await;
    let stream = stream.map_err(|error| {
        HookOutcome::failed(format!(
            "cannot connect to port {}: {}",
            hook.port,
            error.kind()
        ))
    })?;
    ask(stream, address, hook).await
}

pub async fn ask(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    address: IpAddr,
    hook: &HttpHook,
) -> Result<(), HookOutcome> {
    let address = SocketAddr::new(address, hook.port);
    let not_http = |_| HookOutcome::uncertain("the answer is not HTTP, or was cut short");
    let handshake = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await;
    let (mut sender, connection) = handshake.map_err(not_http)?;
    let request = Request::get(&hook.path)
        .header(header::HOST, address.to_string())
        .header(header::USER_AGENT, "reseat")
        .header(header::ACCEPT, "application/json, */*")
        .body(Empty::<Bytes>::new())
        .map_err(|_| HookOutcome::failed("its path is not valid"))?;
    let exchange = async {
        let response = sender.send_request(request).await.map_err(not_http)?;
        let status = response.status();
        if !status.is_success() {
            let note = if status.is_redirection() {
                ", and redirects are not followed"
            } else {
                ""
            };
            return Err(HookOutcome::failed(format!(
                "the answer is {}{note}",
                status.as_u16()
            )));
        }
        let Some(expectation) = &hook.expect else {
            return Ok(());
        };
        let body = Limited::new(response.into_body(), LARGEST_ANSWER)
            .collect()
            .await;
        let body = body.map_err(|error| match error.is::<LengthLimitError>() {
            true => HookOutcome::failed("the answer is larger than 1 MiB"),
            false => HookOutcome::uncertain("the answer was cut short"),
        })?;
        meets(&body.to_bytes(), expectation).map_err(HookOutcome::failed)
    };
    let pump = async {
        connection.await.ok();
        std::future::pending().await
    };
    tokio::select! {
        outcome = exchange => outcome,
        never = pump => never,
    }
}

fn meets(body: &[u8], Expectation { field, equals }: &Expectation) -> Result<(), String> {
    let json: Value = serde_json::from_slice(body).map_err(|_| "the answer is not JSON")?;
    let found = field.split('.').try_fold(&json, |value, step| match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    });
    let is_equal = match found.ok_or_else(|| format!("the answer has no field {field:?}"))? {
        Value::String(text) => text == equals,
        other => serde_json::from_str::<Value>(equals).is_ok_and(|wanted| wanted == *other),
    };
    is_equal
        .then_some(())
        .ok_or_else(|| format!("field {field:?} is not {equals:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(field: &str, equals: &str) -> Result<(), String> {
        let body = br#"{"status": "secret", "members": [{"lag": 0, "up": true}]}"#;
        meets(
            body,
            &Expectation {
                field: field.into(),
                equals: equals.into(),
            },
        )
    }

    #[test]
    fn fields_are_found_through_arrays_and_compared_as_json() {
        assert_eq!(check("members.0.lag", "0"), Ok(()));
        assert_eq!(check("members.0.up", "true"), Ok(()));
        assert!(check("members.1.up", "true").is_err());
    }

    #[test]
    fn a_mismatch_does_not_quote_the_answer() {
        assert_eq!(
            check("status", "green").unwrap_err(),
            r#"field "status" is not "green""#
        );
    }
}
