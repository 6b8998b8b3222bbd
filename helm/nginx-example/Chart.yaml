apiVersion: v2
name: nginx-example
description: nginx with sketchdb as a native sidecar, and a centre for it to ship to
version: 0.1.0
dependencies:
  - {name: sketchdb, version: 0.1.0}  # charts/sketchdb links to it.
