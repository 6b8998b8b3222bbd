# An edge: it follows one machine's log and ships the cells to a centre or a relay, from which it
# also takes its schema.

# Upstream knows it by the host's name. If that can change, or is not unique, set one that lasts:
# name: web-1

sources:
  - type: file
    paths: ["${ACCESS_LOG:-/var/log/nginx/access.log}"]
    labels: {region: "${REGION}"}

sinks:
  - type: http
    url: "${UPSTREAM}"  # Such as https://centre.example:9465
    token_file: "${SECRETS:-/etc/sketchdb}/ship.token"
    ca_file: "${SECRETS:-/etc/sketchdb}/ca.pem"  # Leave it out for a public authority.
    outbox_limit: 1GB  # What waits here while upstream is away.

state_dir: "${STATE_DIRECTORY:-state}"
listen: "${LISTEN:-127.0.0.1:9464}"
