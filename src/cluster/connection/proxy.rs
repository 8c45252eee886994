//! Which proxy the environment names for a server, by the rules of Go's HTTP client.

use std::net::IpAddr;

use http::Uri;
use ipnet::IpNet;

use super::kubeconfig::parse_url;

pub fn from_environment(server: &Uri) -> Option<Uri> {
    choose(server, |name| std::env::var(name).ok())
}

fn choose(server: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<Uri> {
    let set = |name: &str| variable(name).filter(|value| !value.is_empty());
    let either = |name: &str| set(name).or_else(|| set(&name.to_lowercase()));
    let (name, default_port) = match server.scheme_str() {
        Some("https") => ("HTTPS_PROXY", 443),
        _ => ("HTTP_PROXY", 80),
    };
    let (host, port) = (
        bare_host(server)?,
        server.port_u16().unwrap_or(default_port),
    );
    let is_local = host == "localhost" || address(&host).is_some_and(|ip| ip.is_loopback());
    let exempt = either("NO_PROXY").unwrap_or_default();
    let is_exempt = |entry: &str| matches_host(entry.trim(), &host, port);
    if is_local || exempt.split(',').any(is_exempt) {
        return None;
    }
    parse_url(&either(name)?).ok()
}

/// Whether this entry of `NO_PROXY` matches the server. An invalid entry matches nothing.
fn matches_host(entry: &str, host: &str, port: u16) -> bool {
    if let Ok(network) = entry
        .parse::<IpNet>()
        .or(entry.parse::<IpAddr>().map(IpNet::from))
    {
        return address(host).is_some_and(|ip| network.contains(&ip));
    }
    let Some(named) = entry
        .parse::<Uri>()
        .ok()
        .filter(|uri| uri.scheme().is_none())
    else {
        return false;
    };
    let Some(name) = bare_host(&named) else {
        return entry == "*";
    };
    let parent = name.strip_prefix("*.").or(name.strip_prefix('.'));
    let is_named = match (address(host), parent) {
        (Some(host), _) => address(&name) == Some(host),
        (None, Some(parent)) => host.ends_with(&format!(".{parent}")),
        (None, None) => host == name || host.ends_with(&format!(".{name}")),
    };
    is_named && named.port_u16().is_none_or(|named_port| named_port == port)
}

fn bare_host(url: &Uri) -> Option<String> {
    Some(url.host()?.trim_matches(['[', ']']).to_lowercase())
}

fn address(host: &str) -> Option<IpAddr> {
    host.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(server: &str, environment: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| Some(environment.iter().find(|pair| pair.0 == name)?.1.into());
        choose(&server.parse().unwrap(), variable).map(|url| url.to_string())
    }

    #[test]
    fn no_proxy_matches_as_in_kubectl() {
        for (server, no_proxy, is_direct) in [
            ("api.corp.test", "", false),
            ("api.corp.test", "corp.test", true),
            ("api.corp.test", " a , ,not a host,.CORP.test,", true),
            ("api.corp.test", "*.corp.test", true),
            ("api.corp.test", "a,*", true),
            ("corp.test", ".corp.test", false),
            ("mycorp.test", "corp.test", false),
            ("api.corp.test", "corp.test:443", true),
            ("api.corp.test:6443", "corp.test:443", false),
            ("api.corp.test", "https://api.corp.test", false),
            ("192.0.2.7:6443", "192.0.2.0/24", true),
            ("192.0.2.7:6443", "192.0.2.7:6443", true),
            ("192.0.2.7:6443", "192.0.2.8,2.7,198.51.100.0/24", false),
            ("[2001:db8::7]:6443", "2001:db8::/32", true),
            ("[2001:db8::7]:6443", "2001:db8:0::7", true),
            ("[2001:db8::7]:6443", "[2001:db8::7]:6443", true),
            ("localhost:6443", "", true),
            ("127.0.0.2", "", true),
            ("[::1]", "", true),
        ] {
            let environment = [("HTTPS_PROXY", "proxy.test"), ("no_proxy", no_proxy)];
            let proxy = chosen(&format!("https://{server}"), &environment);
            assert_eq!(proxy.is_none(), is_direct, "{server} with {no_proxy}");
        }
    }

    #[test]
    fn the_url_scheme_selects_the_proxy_variable() {
        let environment = [
            ("HTTPS_PROXY", ""),
            ("https_proxy", "socks5://a"),
            ("HTTP_PROXY", "b:3128"),
        ];
        assert_eq!(
            chosen("https://c.test", &environment).unwrap(),
            "socks5://a/"
        );
        assert_eq!(
            chosen("http://c.test", &environment).unwrap(),
            "http://b:3128/"
        );
        assert_eq!(
            chosen("https://c.test", &[("ALL_PROXY", "a"), ("HTTP_PROXY", "b")]),
            None
        );
    }
}
