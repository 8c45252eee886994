//! A command's target, written as for kubectl: `NAME` or `KIND/NAME`.

use reseat_api::printable;
use reseat_core::world::{Kind, words};

#[derive(Clone, Debug)]
pub struct Target {
    pub kind: Kind,
    pub name: String,
}

/// A parser for targets of these kinds. A bare name has the first kind.
pub fn of(kinds: &'static [Kind]) -> impl Fn(&str) -> Result<Target, String> + Clone {
    move |text| {
        let Some((prefix, rest)) = text.split_once('/') else {
            return name(text).map(|name| Target {
                kind: kinds[0],
                name,
            });
        };
        let kind = kinds.iter().copied().find(|kind| has_name(*kind, prefix));
        let kind = kind.ok_or_else(|| {
            let forms: Vec<_> = kinds
                .iter()
                .map(|kind| words::object(*kind, "NAME"))
                .collect();
            format!("this command takes {}", forms.join(" or "))
        })?;
        name(rest).map(|name| Target { kind, name })
    }
}

fn has_name(kind: Kind, prefix: &str) -> bool {
    let prefix = prefix.split('.').next().unwrap_or(prefix).to_lowercase();
    let alias = match kind {
        Kind::Pod => "po",
        Kind::Node => "no",
        Kind::Deployment => "deploy",
        Kind::Policy => "policy",
        _ => kind.plural(),
    };
    [alias, kind.plural(), &kind.name().to_lowercase()].contains(&&*prefix)
        || words::object(kind, "") == format!("{prefix}/")
}

/// Parses the name of a Kubernetes object, so that nothing else can end up in a URL.
pub fn name(text: &str) -> Result<String, String> {
    let is_alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_valid = text.len() <= 253
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text
            .chars()
            .all(|c| is_alphanumeric(c) || c == '-' || c == '.');
    match is_valid {
        true => Ok(text.into()),
        false => Err(format!(
            "{:?} is not a name: those have up to 253 lowercase letters, digits, '-' and '.'",
            printable(text, 80)
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_accepts_kubectl_kind_names() {
        let parse = of(&[Kind::Pod, Kind::Claim, Kind::StatefulSet]);
        for (text, kind) in [
            ("a", Kind::Pod),
            ("po/a", Kind::Pod),
            ("Pods/a", Kind::Pod),
            ("pvc/a", Kind::Claim),
            ("persistentvolumeclaim/a", Kind::Claim),
            ("statefulset.apps/a", Kind::StatefulSet),
        ] {
            let target = parse(text).unwrap();
            assert_eq!((target.kind, &*target.name), (kind, "a"));
        }
        assert!(parse("pv/a").unwrap_err().contains("pod/NAME or pvc/NAME"));
        assert!(parse("pod/../a").unwrap_err().contains("is not a name"));
    }
}
