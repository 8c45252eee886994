//! Exit codes, and error messages that name the cause and the fix.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use super::terminal::Page;
use crate::cluster::ApiError;
use reseat_api::printable;
use reseat_core::explain::forecast::INSTALL;
use reseat_core::world::Kind;

/// An error with its own exit code. Any other error exits with 1.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("{0}")]
    Usage(String),
    /// reseat refused the request, or the user did not confirm it.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    TimedOut(String),
    #[error("{0}")]
    Interrupted(String),
    /// The command that `reseat browse` has run has said why already.
    #[error("exit code {0}")]
    Code(u8),
}

/// Like `bail!`, for a refusal.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::cli::exit::Stop::Refused(format!($($message)+)).into())
    };
}
pub(super) use refuse;

pub fn report(error: &anyhow::Error) -> ExitCode {
    let io = error.downcast_ref::<std::io::Error>();
    if io.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        // The exit status that a shell reports for SIGPIPE.
        return ExitCode::from(141);
    }
    let (code, lead) = match error.downcast_ref() {
        None => (1, "error"),
        Some(Stop::Code(code)) => return ExitCode::from(*code),
        Some(Stop::Usage(_)) => (2, "error"),
        Some(Stop::Refused(_)) => (3, "error"),
        Some(Stop::TimedOut(_)) => (4, "error"),
        Some(Stop::Interrupted(_)) => (130, "interrupted"),
    };
    let mut text = format!("{error:#}");
    if let Some(fix) = error.downcast_ref().and_then(fix) {
        text = format!("{text}; {fix}");
    }
    writeln!(std::io::stderr(), "{lead}: {}", printable(&text, 4000)).ok();
    ExitCode::from(code)
}

/// Whether it may mean that the target was not found.
pub fn may_be_wrong_name(error: &anyhow::Error) -> bool {
    !error.is::<Stop>() && !error.is::<std::io::Error>() && !error.is::<ApiError>()
}

/// Lists them on standard error, and fails if there are any.
pub fn require_permissions(missing: &[String]) -> anyhow::Result<()> {
    if missing.is_empty() {
        return Ok(());
    }
    let mut page = Page::new(false);
    page.section("Missing permissions", missing);
    write!(std::io::stderr(), "{}", page.into_text()).ok();
    refuse!("you lack these permissions, so nothing was changed")
}

pub fn lacks_crds(error: &ApiError) -> bool {
    let ours = [Kind::Policy, Kind::Operation].map(Kind::plural);
    matches!(error, ApiError::Refused { verb: "list", code: 404, resource, .. } if ours.contains(resource))
}

fn fix(error: &ApiError) -> Option<String> {
    Some(match error {
        _ if lacks_crds(error) => format!("reseat's CRDs are missing, so install it: {INSTALL}"),
        ApiError::Refused { code: 401, .. } => {
            "the kubeconfig's credentials were not accepted, so log in again".into()
        }
        ApiError::Refused {
            code: 403,
            verb,
            resource,
            ..
        } => {
            format!("ask for a role that allows {verb} on {resource}")
        }
        ApiError::Unreachable(_) => {
            "check that the cluster is up, and that KUBECONFIG, --kubeconfig or --context names it"
                .into()
        }
        _ => return None,
    })
}
