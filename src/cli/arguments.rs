//! Rewrites what people type out of habit from kubectl into what the parser takes.

use std::ffi::OsString;

use clap::{ArgMatches, Command};

use super::target;

pub fn parse(mut command: Command, given: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
    let end = given
        .iter()
        .position(|word| word == "--")
        .unwrap_or(given.len());
    let (own, rest) = given.split_at(end);
    let mut own = Vec::from_iter(own.iter().filter_map(plain_dry_run));
    put_verb_first(&command, &mut own);
    let mut attempt = |own: &[OsString]| command.try_get_matches_from_mut([own, rest].concat());
    attempt(&own).or_else(|error| {
        // `why sts db`
        let joined = (2..own.len().saturating_sub(1)).filter_map(|at| {
            let (kind, name) = (own[at].to_str()?, own[at + 1].to_str()?);
            let target = target::is_kind(kind).then(|| format!("{kind}/{name}"))?;
            Some([&own[..at], &[target.into()], &own[at + 2..]].concat())
        });
        joined
            .filter_map(|own| attempt(&own).ok())
            .next()
            .ok_or(error)
    })
}

/// A plan always makes its dry runs on the server.
fn plain_dry_run(word: &OsString) -> Option<OsString> {
    match word
        .to_str()
        .and_then(|word| word.strip_prefix("--dry-run="))
    {
        Some("client" | "server" | "true") => Some("--dry-run".into()),
        Some("none" | "false") => None,
        _ => Some(word.clone()),
    }
}

/// `reseat -A -o json audit`
fn put_verb_first(command: &Command, words: &mut [OsString]) {
    let takes_value = |word: &OsString| {
        let commands = command.get_subcommands().chain([command]);
        let mut flags = commands.flat_map(Command::get_arguments);
        flags.any(|flag| {
            let names = [
                flag.get_long().map(|long| format!("--{long}")),
                flag.get_short().map(|short| format!("-{short}")),
            ];
            flag.get_action().takes_values() && names.iter().flatten().any(|name| word == &**name)
        })
    };
    let is_operand = |at: &usize| {
        !words[*at].as_encoded_bytes().starts_with(b"-") && !takes_value(&words[at - 1])
    };
    if let Some(at) = (1..words.len()).find(is_operand)
        && command.find_subcommand(&words[at]).is_some()
    {
        words[1..=at].rotate_right(1);
    }
}

#[cfg(test)]
mod tests {
    use super::super::command;
    use super::*;

    /// Every value that was given, by the name of its argument.
    fn understood(line: &str) -> Result<String, String> {
        let words = format!("reseat {line}");
        let parsed = parse(command(), words.split(' ').map(OsString::from).collect());
        let (verb, matches) = parsed
            .map_err(|error| error.to_string())?
            .remove_subcommand()
            .unwrap();
        let mut values = Vec::from_iter(matches.ids().filter_map(|id| {
            let is_argument = id.as_str().starts_with(char::is_lowercase);
            let values = matches
                .try_get_raw(id.as_str())
                .ok()?
                .filter(|_| is_argument)?;
            Some(format!("{id}={:?}", Vec::from_iter(values)))
        }));
        values.sort();
        Ok(format!("{verb} {values:?}"))
    }

    #[test]
    fn habits_from_kubectl_mean_what_they_mean_there() {
        for (typed, plain) in [
            ("why sts db", "why sts/db"),
            (
                "-n shop why statefulset db -o json",
                "why sts/db -n shop -o json",
            ),
            ("copy pvc a b", "copy pvc/a b"),
            ("-A -o json audit", "audit -A -o json"),
            ("-ojson --all-namespaces status", "status -A -o json"),
            ("-n move status", "status -n move"),
            (
                "-n a --context audit status -n b",
                "status -n b --context audit",
            ),
            ("move db-0 --dry-run=client", "move db-0 --dry-run"),
            (
                "migrate db --dry-run=server --size 0.5Gi",
                "migrate db --dry-run --size 0.5Gi",
            ),
            ("roll db --wait --dry-run=none", "roll db --wait"),
        ] {
            let expected = understood(plain).unwrap();
            assert_eq!(
                understood(typed).unwrap().replace("statefulset/", "sts/"),
                expected,
                "{typed}"
            );
        }
    }

    #[test]
    fn nothing_else_is_rewritten() {
        assert!(
            understood("browse pvc/a -- ls --dry-run=client")
                .unwrap()
                .contains("--dry-run=client")
        );
        assert!(
            understood("copy pvc b")
                .unwrap()
                .contains(r#"target=[\"pvc\"]"#)
        );
        for wrong in [
            "move db-0 --dry-run=clint",
            "why cronjob db",
            "move db-0 --size 0Gi",
            "move db-0 --size 0.0Gi",
        ] {
            assert!(understood(wrong).is_err(), "{wrong}");
        }
    }
}
