# The agent, for volumes that are folders or mount points beneath /mnt/disks.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - agent.yaml
