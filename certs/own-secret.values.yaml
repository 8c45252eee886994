# Helm values: serve the tls.crt, tls.key and ca.crt of a Secret that you maintain.
certificates:
  mode: secret
  secret:
    name: reseat-own-tls
