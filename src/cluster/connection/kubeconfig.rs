//! Finding, merging and updating kubeconfig files.

use std::fs::File;
use std::io::{ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use http::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, ExecAuthCluster};
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

use super::credentials::Source;
use super::{Connection, proxy, transport};

const NO_CLUSTER: &str = "no cluster is configured: set KUBECONFIG or pass --kubeconfig";

/// The fields that name a file, which is relative to the kubeconfig.
const FILES: [&str; 4] = [
    "certificate-authority",
    "client-certificate",
    "client-key",
    "tokenFile",
];

/// A cluster, user or context, and the file that defines it.
pub struct Entry {
    pub fields: Value,
    pub file: PathBuf,
    pub name: String,
}

/// The YAML documents of all kubeconfig files. The first to define a name or a setting wins.
struct Files(Vec<(PathBuf, Value)>);

pub fn load(connection: &Connection) -> Result<(Config, Source)> {
    let files = Files::read(connection.kubeconfig.as_deref())?;
    let current = || (files.0.iter()).find_map(|(_, document)| text(&document["current-context"]));
    let named = connection
        .context
        .as_deref()
        .filter(|name| !name.is_empty());
    let context = match named.or_else(current) {
        Some(name) => files.require("context", name)?.fields,
        None => Value::Null,
    };
    let (mut config, source) = match text(&context["cluster"]) {
        Some(cluster) => {
            let user = text(&context["user"]).and_then(|name| files.find("user", name));
            configure(files.require("cluster", cluster)?, user)?
        }
        None => {
            let mut config = Config::incluster().map_err(|_| anyhow!(NO_CLUSTER))?;
            // kube would not read the service account's token again after a 401.
            let file = config.auth_info.token_file.take();
            let source = file.map_or(Source::None, |path| Source::TokenFile(path.into(), None));
            (config, source)
        }
    };
    if let Some(namespace) = text(&context["namespace"]) {
        config.default_namespace = namespace.into();
    }
    Ok((config, source))
}

fn configure(cluster: Entry, user: Option<Entry>) -> Result<(Config, Source)> {
    let about = || cluster.cannot_use("cluster");
    let cluster: Cluster = serde_json::from_value(cluster.fields.clone()).with_context(about)?;
    let endpoint = ExecAuthCluster::try_from(&cluster)
        .map_err(|error| anyhow!("{error}"))
        .with_context(about)?;
    let mut config = cluster_config(&endpoint).with_context(about)?;
    // Credentials are never sent in the clear.
    let Some(user) = user.filter(|_| config.cluster_url.scheme_str() == Some("https")) else {
        return Ok((config, Source::None));
    };
    config.auth_info = serde_json::from_value::<AuthInfo>(user.fields.clone())
        .with_context(|| user.cannot_use("user"))?;
    let source = Source::take_from(&mut config.auth_info, user, endpoint);
    Ok((config, source))
}

fn cluster_config(cluster: &ExecAuthCluster) -> Result<Config> {
    let server = parse_url(cluster.server.as_deref().context("it has no server")?)?;
    let mut config = Config::new(server);
    config.proxy_url = match &cluster.proxy_url {
        Some(url) => Some(parse_url(url).context("proxy-url")?),
        None => proxy::from_environment(&config.cluster_url),
    };
    let authorities = cluster.certificate_authority_data.as_deref();
    config.root_cert = authorities.map(transport::authorities).transpose()?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.tls_server_name = cluster.tls_server_name.clone();
    Ok(config)
}

/// The error does not repeat the URL, which may hold a password.
pub fn parse_url(url: &str) -> Result<Uri> {
    let scheme = if url.contains("://") { "" } else { "http://" };
    format!("{scheme}{url}").parse().context("not a URL")
}

/// A string, unless it is empty, which in a kubeconfig is the same as leaving it out.
pub fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

impl Files {
    /// A missing file is an error only if it was named with `--kubeconfig`.
    fn read(named: Option<&Path>) -> Result<Self> {
        let paths = match (
            named,
            env::var_os("KUBECONFIG").filter(|list| !list.is_empty()),
        ) {
            (Some(path), _) => vec![path.to_owned()],
            (None, Some(list)) => env::split_paths(&list).collect(),
            (None, None) => Vec::from_iter(env::home_dir().map(|home| home.join(".kube/config"))),
        };
        let mut all = Vec::new();
        for path in paths {
            let read = match fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => continue,
                read => read
                    .map_err(anyhow::Error::from)
                    .and_then(|yaml| documents(&yaml)),
            };
            let read =
                read.with_context(|| format!("cannot read kubeconfig {}", path.display()))?;
            all.extend(read.into_iter().map(|document| (path.clone(), document)));
        }
        Ok(Self(all))
    }

    fn find(&self, kind: &str, name: &str) -> Option<Entry> {
        self.0.iter().find_map(|(file, document)| {
            let mut entries = document[format!("{kind}s")].as_array()?.iter();
            let entry = entries.find(|entry| entry["name"] == name)?;
            Some(Entry {
                fields: normalize(&entry[kind], file.parent()?),
                file: file.clone(),
                name: name.into(),
            })
        })
    }

    fn require(&self, kind: &str, name: &str) -> Result<Entry> {
        let found = self.find(kind, name);
        found.with_context(|| format!("the kubeconfig has no {kind} {name}"))
    }
}

/// Parses YAML documents. An error does not quote the input, which holds secrets.
pub fn documents(mut yaml: &[u8]) -> Result<Vec<Value>> {
    let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::LastWins };
    let documents: Result<_, _> = serde_saphyr::read_with_options(&mut yaml, options).collect();
    documents.map_err(|error| anyhow!("{}", error.without_snippet()))
}

/// Drops empty fields, unfolds base64, and resolves paths relative to `folder`.
fn normalize(fields: &Value, folder: &Path) -> Value {
    let resolve = |path: &str| Value::from(folder.join(path).to_string_lossy());
    let fields = fields.as_object().into_iter().flatten();
    let fields = fields.filter(|(_, value)| !value.is_null() && *value != "");
    let fields = fields.map(|(name, value)| {
        let value = match value.as_str() {
            Some(path) if FILES.contains(&&**name) => resolve(path),
            Some(path) if name == "command" && path.contains(std::path::is_separator) => {
                resolve(path)
            }
            Some(data) if name.ends_with("-data") => data.replace(['\r', '\n'], "").into(),
            None if name == "exec" => normalize(value, folder),
            _ => value.clone(),
        };
        (name.clone(), value)
    });
    Value::Object(fields.collect())
}

impl Entry {
    fn cannot_use(&self, kind: &str) -> String {
        format!("cannot use {kind} {} of {}", self.name, self.file.display())
    }

    /// Reads this user from its file again.
    pub fn reread_user(&self) -> Option<Self> {
        Files::read(Some(&self.file)).ok()?.find("user", &self.name)
    }

    /// Merges `patch` into this user, and replaces the file atomically.
    pub fn update_user(&self, patch: &Value) -> Result<()> {
        let path = fs::canonicalize(&self.file)?;
        // Opening it for writing fails if the file is read-only.
        let before = File::options().append(true).open(&path)?.metadata()?;
        let mut documents = documents(&fs::read(&path)?)?;
        let lists = documents
            .iter_mut()
            .filter_map(|document| document.get_mut("users")?.as_array_mut());
        let user = lists.flatten().find(|entry| entry["name"] == *self.name);
        let user = user.context("the user is no longer in it")?;
        json_patch::merge(&mut user["user"], patch);

        let mut file = tempfile::NamedTempFile::new_in(path.parent().context("it is not a file")?)?;
        file.write_all(serde_saphyr::to_string_multiple(&documents)?.as_bytes())?;
        #[cfg(unix)]
        fchown(&file, Some(before.uid()), Some(before.gid()))?;
        file.as_file().set_permissions(before.permissions())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}
