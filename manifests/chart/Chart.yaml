apiVersion: v2
name: reseat
description: Gives a Kubernetes stateful pod a new disk, safely and with undo
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.30.0-0"
keywords: [statefulset, storage, local-volumes]
annotations:
  artifacthub.io/license: Apache-2.0
