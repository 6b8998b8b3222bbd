# A relay: it takes the batches of one site's edges, merges them and ships them on, so the centre
# has one sender for the site. It takes its schema from the centre.
sources:
  - type: http
    token_file: "${SECRETS:-/etc/sketchdb}/ship.token"

sinks:
  - type: http
    url: "${UPSTREAM}"  # Such as https://centre.example:9465
    token_file: "${SECRETS:-/etc/sketchdb}/upstream.token"  # The centre's ship.token.
    ca_file: "${SECRETS:-/etc/sketchdb}/ca.pem"

state_dir: "${STATE_DIRECTORY:-state}"
listen: "${LISTEN:-0.0.0.0:9465}"
tls:
  cert_file: "${SECRETS:-/etc/sketchdb}/cert.pem"
  key_file: "${SECRETS:-/etc/sketchdb}/key.pem"
