# Follows nginx's access log. Run it with: sketchdb agent nginx.yaml
#
# nginx's default format has no host and no latency. To get both, put this in its http block:
#
#   log_format timed '$remote_addr - $remote_user [$time_local] "$request" $status '
#                    '$body_bytes_sent "$http_referer" "$http_user_agent" $host $request_time';
#   access_log /var/log/nginx/access.log timed;
schema:
  preset: nginx
  log_format:
    - '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" $host $request_time'
    - '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"'

sources:
  # Rotated files are found by themselves. End the name with * to read the old ones too.
  - type: file
    paths: ["${ACCESS_LOG:-/var/log/nginx/access.log}"]

sinks:
  - type: file
    path: "${STATE_DIRECTORY:-.}/site.sk"

listen: "${LISTEN:-127.0.0.1:9464}"

metrics:
  - name: web_requests
    window: 5m
    sql: SELECT host, count(*) GROUP BY host
  - name: web_error_ratio
    window: 5m
    sql: SELECT host, count_if(status >= 500) / count(*) GROUP BY host
  - name: web_latency_p99
    help: The 99th percentile of the time to serve a page, in milliseconds, over five minutes.
    window: 5m
    sql: SELECT host, percentile(latency_ms, .99) WHERE NOT static GROUP BY host
  - name: web_visitors
    window: 1h
    sql: SELECT approx_count_distinct(visitor) WHERE NOT bot
