//! A real Prometheus.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::client::Object;
use crate::cluster::free_port;
use crate::process::Process;
use crate::wait::eventually;
use crate::{Cluster, tools};

pub struct Prometheus {
    pub process: Process,
    pub url: String,
}

impl Prometheus {
    /// Runs it in `folder`, against which the paths in `config` are resolved.
    pub fn start(cluster: &Cluster, folder: &Path, config: &Value) -> Self {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("prometheus.yml"), config.to_string()).unwrap();
        let address = format!("127.0.0.1:{}", free_port().unwrap());
        let mut command = cluster.command(
            tools::conda_tool("prometheus", "prometheus=2.34.0").unwrap(),
            cluster.kubeconfig(),
        );
        command
            .current_dir(folder)
            .arg(format!("--web.listen-address={address}"));
        let prometheus = Self {
            process: cluster.scratch().spawn("prometheus", &mut command).unwrap(),
            url: format!("http://{address}"),
        };
        eventually("Prometheus answers", || {
            prometheus.get("query", "1")["status"] == "success"
        });
        prometheus
    }

    /// One that scrapes only the kubelet on this port of the loopback address.
    pub fn scraping(cluster: &Cluster, port: u16, interval: &str) -> Self {
        let job = json!({
            "job_name": "kubelet", "scheme": "https", "tls_config": {"insecure_skip_verify": true},
            "static_configs": [{"targets": [format!("127.0.0.1:{port}")]}],
        });
        let config = json!({"global": {"scrape_interval": interval}, "scrape_configs": [job]});
        Self::start(cluster, &cluster.scratch().unique("prometheus"), &config)
    }

    pub fn get(&self, path: &str, query: &str) -> Value {
        self.process.check_running().unwrap();
        let request = ureq::get(format!("{}/api/v1/{path}", self.url));
        let reply = request
            .query("query", query)
            .config()
            .proxy(None)
            .http_status_as_error(false)
            .build()
            .call();
        let body = reply.and_then(|mut response| response.body_mut().read_to_string());
        body.ok()
            .and_then(|text| text.parse().ok())
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn await_data(&self, query: &str) {
        eventually(&format!("there is data for {query}"), || {
            let reply = self.get("query", query);
            assert_ne!(reply["status"], "error", "{query}: {reply}");
            !reply.items("/data/result").is_empty()
        });
    }
}
