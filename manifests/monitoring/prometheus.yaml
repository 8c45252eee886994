# For a Prometheus without the Operator. docs/monitoring.md says how to give it reseat-ca/ca.crt.
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: reseat
    scheme: https
    tls_config:
      ca_file: reseat-ca/ca.crt
      server_name: reseat.reseat-system.svc
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [reseat-system]}
        selectors:
          - {role: pod, label: "app.kubernetes.io/name=reseat,app.kubernetes.io/component=controller"}
  - job_name: reseat-agent
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [reseat-system, reseat-agent]}
        selectors:
          - {role: pod, label: "app.kubernetes.io/name=reseat,app.kubernetes.io/component=agent"}
