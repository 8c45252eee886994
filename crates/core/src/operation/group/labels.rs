//! The labels by which charts and operators say what role a pod has.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Primary,
    Replica,
}

/// Keys, without their prefix, that are `true` on the primary.
const FLAGS: [&str; 9] = [
    "vault-active",
    "openbao-active",
    "ismaster",
    "isprimary",
    "is-master",
    "is-primary",
    "is-leader",
    "primary",
    "leader",
];
/// The suffixes of keys whose value is a role.
const ROLE_KEYS: [&str; 2] = ["role", "component"];
/// The last word of such a value, or of a Service's name.
const PRIMARY_WORDS: [&str; 5] = ["primary", "master", "leader", "active", "rw"];
const REPLICA_WORDS: [&str; 6] = [
    "replica",
    "slave",
    "secondary",
    "follower",
    "standby",
    "read",
];

pub fn role_in(key: &str, value: &str) -> Option<Role> {
    let key = key.rsplit('/').next().unwrap_or(key);
    if is_among(key, &FLAGS) {
        return match value {
            "true" => Some(Role::Primary),
            "false" => Some(Role::Replica),
            _ => None,
        };
    }
    let ends_with = |end: &&str| {
        let tail = key.get(key.len().saturating_sub(end.len())..);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(end))
    };
    (ROLE_KEYS.iter().any(ends_with)).then(|| role_named(value))?
}

/// The role that a name such as `redis-master` or `standby_leader` ends with.
pub fn role_named(name: &str) -> Option<Role> {
    let word = name.rsplit(['-', '_']).next().unwrap_or(name);
    match is_among(word, &PRIMARY_WORDS) {
        true => Some(Role::Primary),
        false => is_among(word, &REPLICA_WORDS).then_some(Role::Replica),
    }
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_labels_of_well_known_charts_and_operators_are_read() {
        let role = |label: &str| label.split_once('=').and_then(|(k, v)| role_in(k, v));
        for label in [
            "role=primary",
            "spilo-role=master",
            "spilo-role=standby_leader",
            "cnpg.io/instanceRole=primary",
            "postgres-operator.crunchydata.com/role=master",
            "kubeblocks.io/role=leader",
            "redisfailovers-role=master",
            "app.kubernetes.io/component=primary",
            "app.kubernetes.io/component=redis-master",
            "isMaster=true",
            "vault-active=true",
        ] {
            assert_eq!(role(label), Some(Role::Primary), "{label}");
        }
        for label in [
            "spilo-role=replica",
            "app.kubernetes.io/component=read",
            "vault-active=false",
        ] {
            assert_eq!(role(label), Some(Role::Replica), "{label}");
        }
        for label in [
            "app=redis-master",
            "branch=master",
            "app.kubernetes.io/component=server",
            "elasticsearch.k8s.elastic.co/node-master=true",
            "vault-initialized=true",
            "statefulset.kubernetes.io/pod-name=db-primary-0",
        ] {
            assert_eq!(role(label), None, "{label}");
        }
    }
}
