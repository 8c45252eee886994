//! Running a kubeconfig's exec plugin.

use std::io::{ErrorKind, IsTerminal, stdin};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use kube::config::{ExecConfig, ExecInteractiveMode};
use serde_json::json;

use super::credentials::Credentials;
use super::kubeconfig::{documents, text};

pub async fn run(plugin: Box<ExecConfig>) -> Result<Credentials> {
    let program = (plugin.command.clone()).context("the user's exec has no command")?;
    let about = format!("credential plugin {program}");
    let running = tokio::task::spawn_blocking(move || parse(&output(&program, &plugin)?));
    running.await?.context(about)
}

fn output(program: &str, plugin: &ExecConfig) -> Result<Vec<u8>> {
    // Piped input is meant for reseat, as in `plan -f -`.
    let is_interactive =
        stdin().is_terminal() && plugin.interactive_mode != Some(ExecInteractiveMode::Never);
    ensure!(
        is_interactive || plugin.interactive_mode != Some(ExecInteractiveMode::Always),
        "its interactiveMode is Always, and standard input is not a terminal"
    );
    let mut request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": {"interactive": is_interactive}});
    if let Some(cluster) = &plugin.cluster {
        request["spec"]["cluster"] = json!(cluster);
    }
    let input = match is_interactive {
        true => Stdio::inherit(),
        false => Stdio::null(),
    };
    let variables = plugin.env.iter().flatten();
    let output = Command::new(program)
        .args(plugin.args.iter().flatten())
        .envs(variables.filter_map(|pair| Some((pair.get("name")?, pair.get("value")?))))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(input)
        .stderr(Stdio::inherit())
        .output();
    match (output, &plugin.install_hint) {
        (Err(error), Some(hint)) if error.kind() == ErrorKind::NotFound => {
            let hint = Vec::from_iter(hint.split_whitespace()).join(" ");
            bail!("it is not installed. {hint}")
        }
        (Err(error), _) => Err(error).context("cannot start it"),
        (Ok(output), _) if output.status.success() => Ok(output.stdout),
        (Ok(output), _) => bail!("it failed with {}", output.status),
    }
}

fn parse(output: &[u8]) -> Result<Credentials> {
    let answers = documents(output).context("cannot read its answer")?;
    let answer = answers.into_iter().next().unwrap_or_default();
    let field = |name: &str| text(&answer["status"][name]).map(String::from);
    let expires = field("expirationTimestamp")
        .map(|time| time.parse())
        .transpose();
    let credentials = Credentials {
        token: field("token"),
        identity: field("clientCertificateData").zip(field("clientKeyData")),
        expires: expires.context("expirationTimestamp")?,
    };
    ensure!(
        credentials.token.is_some() || credentials.identity.is_some(),
        "its answer has neither a token nor a certificate and key"
    );
    Ok(credentials)
}
