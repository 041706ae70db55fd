apiVersion: v2
name: dvt
description: DVT workers for a Temporal server that runs elsewhere
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.25.0-0"
