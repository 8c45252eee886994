//! The plan of a copy, and its result.

use serde::Serialize;

use super::destination::Destination;
use super::{Args, Mode};
use crate::cli::temporary::Source;
use crate::cli::terminal::{Page, Report, Tone};
use reseat_api::mover::Tally;
use reseat_api::{Findings, keys};
use reseat_core::world::{Text, words};

const MOST_LOSSES_SHOWN: usize = 20;
const INCONSISTENT: &str = "the source is in use, so the copy may be inconsistent: a database may refuse it, or lose writes";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Copy {
    namespace: Text,
    source: String,
    target: Target,
    mode: Mode,
    steps: Vec<String>,
    warnings: Vec<String>,
    /// None in a plan.
    pub result: Option<Copied>,
}

#[derive(Serialize)]
struct Target {
    context: Option<String>,
    namespace: Text,
    claim: String,
    class: String,
    bytes: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Copied {
    files: u64,
    bytes: u64,
    sent_bytes: u64,
    /// None unless the copy is verified.
    digest: Option<String>,
    #[serde(serialize_with = "camel_case", flatten)]
    pub findings: Findings,
    #[serde(skip)]
    pub millis: u64,
}

fn camel_case<S: serde::Serializer>(findings: &Findings, to: S) -> Result<S::Ok, S::Error> {
    serde_json::json!({"notKept": findings.not_kept, "unreadable": findings.unreadable})
        .serialize(to)
}

impl Copied {
    pub fn new(tally: &Tally, sent_bytes: u64, digest: Option<String>, findings: Findings) -> Self {
        Self {
            files: tally.files,
            bytes: tally.total_bytes,
            millis: tally.millis,
            sent_bytes,
            digest,
            findings,
        }
    }
}

impl Copy {
    pub(super) fn plan(
        source: &Source,
        destination: &Destination,
        mode: Mode,
        image: &str,
        args: &Args,
    ) -> Self {
        let (name, request) = (&destination.name, &destination.claim.request);
        let (class, size) = (
            request.class_name(),
            words::size_as_asked(request.bytes, args.size.as_deref()),
        );
        let mut steps = vec![
            match (
                destination.exists(),
                destination.is_written(),
                args.overwrite,
            ) {
                (false, ..) => format!("create claim {name} with {size} of class {class:?}"),
                (_, true, _) => format!(
                    "continue the incomplete copy in claim {name}; anything else in it is deleted"
                ),
                (.., true) => format!("DELETE whatever claim {name} holds that the source lacks"),
                _ => format!("check that claim {name} is empty"),
            },
            format!(
                "start a sender pod and a receiver pod, with the image {image}; --image names another"
            ),
        ];
        let route = if args.to_context.is_some() {
            ", compressed and encrypted, through both API servers"
        } else {
            ""
        };
        steps.extend(match mode {
            Mode::Unused => vec![format!("copy all the data{route}, and verify the copy")],
            Mode::BestEffort => vec![format!(
                "copy the data once while the application runs{route}"
            )],
            Mode::Live => vec![
                format!("copy the data while the application runs{route}"),
                "wait until you stop it".into(),
                "copy what has changed, and verify the copy".into(),
            ],
        });
        steps.push("delete both pods; the source stays as it is".into());
        let mut warnings =
            Vec::from_iter((mode == Mode::BestEffort).then(|| INCONSISTENT.to_owned()));
        if destination.claim.bytes() < source.claim.bytes() {
            warnings.push(format!("claim {name} is smaller than the source, and only the sender can check that the data fits; it does so before it sends any"));
        }
        if source.claim.meta.annotations.has(keys::INCOMPLETE_COPY) {
            warnings.push(format!("{} is an incomplete copy itself", source.name));
        }
        Self {
            namespace: source.site.namespace.clone(),
            source: source.name.clone(),
            target: Target {
                context: args.to_context.clone(),
                namespace: destination.site.namespace.clone(),
                claim: name.clone(),
                class: class.into(),
                bytes: request.bytes,
            },
            mode,
            steps,
            warnings,
            result: None,
        }
    }
}

impl Report for Copy {
    const KIND: &str = "Copy";

    fn draw(&self, page: &mut Page) {
        let Target {
            context,
            namespace,
            claim,
            ..
        } = &self.target;
        let context = context.as_ref().map(|name| format!(" of context {name}"));
        let target = format!(
            "pvc/{claim} in namespace {namespace}{}",
            context.unwrap_or_default()
        );
        match &self.result {
            Some(copied) => copied.draw(&target, page),
            None => {
                page.heading(&format!(
                    "Copy {} in namespace {} to {target}",
                    self.source, self.namespace
                ));
                page.gap();
                for (number, step) in (1..).zip(&self.steps) {
                    page.wrap(&format!("  {number}. "), Tone::Plain, step);
                }
            }
        }
        self.warnings
            .iter()
            .for_each(|warning| page.wrap("Warning: ", Tone::Warn, warning));
    }
}

impl Copied {
    fn draw(&self, target: &str, page: &mut Page) {
        let (files, size) = (
            words::count(self.files as usize, "file"),
            words::size(self.bytes),
        );
        let Findings {
            not_kept,
            unreadable,
        } = &self.findings;
        match &self.digest {
            Some(digest) if unreadable.files == 0 => page.wrap(
                "",
                Tone::Good,
                &format!("{target} has a verified copy of {files} ({size}): digest {digest}"),
            ),
            _ => page.wrap(
                "",
                Tone::Warn,
                &format!("{target} has a copy of {files} ({size})."),
            ),
        }
        let omissions = not_kept.iter().filter_map(|entry| {
            Some(format!(
                "{} of {}, such as {}",
                entry.what.in_words()?,
                words::count(entry.files as usize, "file"),
                entry.example
            ))
        });
        page.section("Not kept", &Vec::from_iter(omissions));
        let losses = unreadable
            .losses
            .iter()
            .take(MOST_LOSSES_SHOWN)
            .map(ToString::to_string);
        let more = (unreadable.losses.len() > MOST_LOSSES_SHOWN)
            .then(|| "and more, which -o json lists".into());
        page.section("Could not be read", &Vec::from_iter(losses.chain(more)));
    }
}
