apiVersion: v2
name: rackmedic
description: Keeps the nodes of a GPU cluster fit for jobs.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
