# The centre of a fleet: it takes the batches of edges, relays and Kafka groups into one file, and
# serves the page, queries and alerts' metrics. Make each token with: openssl rand -hex 32
schema:
  preset: nginx
  dims: [region]

sources:
  - type: http
    token_file: "${SECRETS:-/etc/sketchdb}/ship.token"

sinks:
  - type: file
    path: "${STATE_DIRECTORY:-.}/central.sk"

listen: "${LISTEN:-0.0.0.0:9465}"
read_token_file: "${SECRETS:-/etc/sketchdb}/read.token"
tls:
  cert_file: "${SECRETS:-/etc/sketchdb}/cert.pem"
  key_file: "${SECRETS:-/etc/sketchdb}/key.pem"

metrics:
  - name: web_requests
    window: 5m
    sql: SELECT region, count(*) GROUP BY region
  - name: web_error_ratio
    window: 5m
    sql: SELECT region, count_if(status >= 500) / count(*) GROUP BY region
