# The controller with the chart's default values. Name your image in an overlay; see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - chart/files/crds.yaml
  - namespace.yaml
  - controller.yaml
