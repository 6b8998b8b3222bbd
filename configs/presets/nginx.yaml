# nginx's combined format and its usual variants. With --log-format it reads your own, and with
# --format ndjson a JSON log whose keys are nginx's variable names.
schema:
  preset: web
  time: "ts|time_local|time_iso8601|msec|time|timestamp|@timestamp"
  log_format:
    - '$remote_addr $remote_ident $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"'
    - '$remote_addr $remote_ident $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" "$http_x_forwarded_for"'
    - '$remote_addr $remote_ident $remote_user [$time_local] "$request" $status $body_bytes_sent'
    - '$virtual_host $remote_addr $remote_ident $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"'
    - '$virtual_host $remote_addr $remote_ident $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" "$http_x_forwarded_for"'
    - '$virtual_host $remote_addr $remote_ident $remote_user [$time_local] "$request" $status $body_bytes_sent'
  fields:
    ip:
      from: [http_x_forwarded_for, remote_addr]
      type: ip
      hint: log $remote_addr (%h in Apache), or say where `ip` is from in a schema
    method: {from: "request_method|request", part: method}
    path: {from: "request_uri|request|uri", part: path}
    bytes: {from: "body_bytes_sent|bytes_sent", type: int}
    referrer_host: {from: "http_referer|http_referrer", part: host}
    agent: {from: http_user_agent}
    host: {from: "host|http_host|server_name|virtual_host", part: host}
    latency_ms:
      from: request_time
      unit: s
      hint: add $request_time to nginx's log_format, and give sketchdb that format with --log-format
