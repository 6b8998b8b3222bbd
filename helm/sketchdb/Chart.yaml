apiVersion: v2
name: sketchdb
description: A database of mergeable sketches, with agents for node logs, Kafka and web servers
type: application
version: 0.1.0
appVersion: 0.1.0
# Native sidecars are on by default from this release.
kubeVersion: ">=1.29.0-0"
keywords: [analytics, logs, sketches]
