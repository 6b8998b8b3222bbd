# Follows the logs of two proxies on a Kubernetes node into one file. Web presets share their
# fields, so each source may have its own.
schema:
  preset: web
  dims: [proxy, node]

sources:
  # Rotated files lie in /var/log/pods, not beside the links in /var/log/containers.
  - type: file
    name: ingress-nginx
    paths: ["/var/log/pods/ingress-nginx_*/controller/*.log"]
    preset: ingress-nginx
    envelope: cri  # For Docker's /var/lib/docker/containers/*/*-json.log: docker
    labels: {proxy: ingress-nginx, node: "${NODE_NAME:-local}"}
  - type: file
    name: envoy
    paths: ["/var/log/pods/*/envoy/*.log"]
    preset: envoy
    envelope: cri
    labels: {proxy: envoy, node: "${NODE_NAME:-local}"}

sinks:
  - type: file
    path: "${STATE_DIRECTORY:-.}/proxies.sk"

# Probes and Prometheus come from outside the pod. Without read_token_file, this serves only health
# and the agent's own metrics.
listen: 0.0.0.0:9464
