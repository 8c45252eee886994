# Helm values: cert-manager issues and renews the certificate.
certificates:
  mode: cert-manager
  certManager:
    # Your issuer. Leave issuerRef out, and the chart asks cert-manager for a private CA.
    issuerRef: {kind: ClusterIssuer, name: internal-ca}
