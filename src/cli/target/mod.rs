//! A command's target, written as for kubectl: `NAME` or `KIND/NAME`.

mod resolve;

use reseat_api::printable;
use reseat_core::world::{Kind, words};

/// A pod, a PVC, or a Deployment that has one of either.
pub const REPLICA: &[Kind] = &[Kind::Pod, Kind::Claim, Kind::Deployment];

#[derive(Clone, Debug)]
pub struct Target {
    pub kind: Kind,
    pub name: String,
    /// For a bare name, the other kinds that the command takes.
    alternatives: &'static [Kind],
}

impl Target {
    pub fn new(kind: Kind, name: &str) -> Self {
        Self {
            kind,
            name: name.into(),
            alternatives: &[],
        }
    }
}

/// A parser for targets of these kinds. A bare name has the first kind.
pub fn of(kinds: &'static [Kind]) -> impl Fn(&str) -> Result<Target, String> + Clone {
    move |text| {
        let Some((prefix, rest)) = text.split_once('/') else {
            return name(text).map(|name| Target {
                alternatives: &kinds[1..],
                ..Target::new(kinds[0], &name)
            });
        };
        let kind = kinds.iter().copied().find(|kind| has_name(*kind, prefix));
        let kind = kind.ok_or_else(|| {
            let forms: Vec<_> = kinds
                .iter()
                .map(|kind| words::object(*kind, "NAME"))
                .collect();
            format!(
                "this command takes {}, and not {}",
                forms.join(" or "),
                printable(prefix, 80)
            )
        })?;
        name(rest).map(|name| Target::new(kind, &name))
    }
}

pub fn is_kind(word: &str) -> bool {
    Kind::ALL.into_iter().any(|kind| has_name(kind, word))
}

/// As in kubectl, the API group may follow the name, and the version may stand between them.
fn has_name(kind: Kind, prefix: &str) -> bool {
    let prefix = prefix.to_lowercase();
    let (name, qualifier) = prefix.split_once('.').unwrap_or((&prefix, ""));
    let (group, version) = kind
        .api_version()
        .split_once('/')
        .unwrap_or(("", kind.api_version()));
    let alias = match kind {
        Kind::Pod => "po",
        Kind::Node => "no",
        Kind::Deployment => "deploy",
        Kind::Policy => "policy",
        Kind::Class => "sc",
        _ => kind.plural(),
    };
    let is_named = [alias, kind.plural(), &kind.name().to_lowercase()].contains(&name)
        || words::object(kind, "") == format!("{name}/");
    is_named && ["", group, &format!("{version}.{group}")].contains(&qualifier)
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
            ("statefulsets.v1.apps/a", Kind::StatefulSet),
        ] {
            let target = parse(text).unwrap();
            assert_eq!((target.kind, &*target.name), (kind, "a"));
        }
        assert!(parse("pv/a").unwrap_err().contains("pod/NAME or pvc/NAME"));
        assert!(
            parse("statefulset.apps.kruise.io/a")
                .unwrap_err()
                .contains("not statefulset.apps.kruise.io")
        );
        assert!(parse("pod/../a").unwrap_err().contains("is not a name"));
    }
}
