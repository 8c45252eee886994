//! `--webhook-url`: where the API server finds a reseat that runs outside the cluster.

use std::fmt;
use std::str::FromStr;

use http::Uri;
use rustls::pki_types::ServerName;

#[derive(Clone, Debug)]
pub struct WebhookUrl {
    /// As in a URL: an IPv6 address has its brackets.
    host: String,
    port: u16,
}

impl WebhookUrl {
    /// The name that the certificate must carry.
    pub(super) fn server_name(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    /// Replaces port 0 with the listener's port.
    pub(super) fn listening_on(self, port: u16) -> Self {
        match self.port {
            0 => Self { port, ..self },
            _ => self,
        }
    }
}

impl FromStr for WebhookUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = |why: &str| format!("{why}; write it as https://HOST:PORT");
        let uri: Uri = text.parse().map_err(|_| invalid("it is not a URL"))?;
        let (Some("https"), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(invalid("the API server calls webhooks only over https"));
        };
        let extras = text.contains(['@', '?', '#']);
        if extras || !matches!(uri.path(), "/" | "/mutate") {
            return Err(invalid("it cannot have a user, a path or a query"));
        }
        let host = authority.host();
        let port = match authority.as_str()[host.len()..].strip_prefix(':') {
            Some(port) => (port.parse()).map_err(|_| invalid("its port is not 0 to 65535"))?,
            None => 443,
        };
        let host = host.to_ascii_lowercase();
        let url = Self { host, port };
        match ServerName::try_from(url.server_name()) {
            Ok(_) => Ok(url),
            Err(_) => Err(invalid("its host is neither a DNS name nor an IP address")),
        }
    }
}

impl fmt::Display for WebhookUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "https://{}:{}/mutate", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_gets_a_default_port_and_path() {
        for (typed, name, registered) in [
            (
                "https://Ops.test",
                "ops.test",
                "https://ops.test:443/mutate",
            ),
            ("https://[::1]:0/", "::1", "https://[::1]:8443/mutate"),
            (
                "https://a.test:9/mutate",
                "a.test",
                "https://a.test:9/mutate",
            ),
        ] {
            let url = typed.parse::<WebhookUrl>().unwrap().listening_on(8443);
            assert_eq!((url.server_name(), &*url.to_string()), (name, registered));
        }
    }

    #[test]
    fn an_invalid_url_is_rejected_with_its_cause() {
        for (typed, cause) in [
            ("", "not a URL"),
            ("a.test:8443", "only over https"),
            ("http://a.test", "only over https"),
            ("https://a.test/hook", "a path"),
            ("https://me@a.test", "a user"),
            ("https://a.test:70000", "port"),
            ("https://-:1", "host"),
        ] {
            let error = typed.parse::<WebhookUrl>().unwrap_err();
            assert!(error.contains(cause), "{typed}: {error}");
        }
    }
}
