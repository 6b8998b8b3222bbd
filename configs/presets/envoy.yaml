# Envoy's default text format. Its only client address is the X-Forwarded-For header.
schema:
  preset: web
  log_format:
    - '[$time_iso8601] "$request" $status $response_flags $bytes_received $bytes_sent $duration $upstream_service_time "$http_x_forwarded_for" "$http_user_agent" "$request_id" "$authority" "$upstream_host"'
  fields:
    ip: {from: http_x_forwarded_for, type: ip, hint: set use_remote_address in Envoy's HTTP connection manager}
    method: {from: request, part: method}
    path: {from: request, part: path}
    bytes: {from: bytes_sent, type: int}
    referrer_host: {from: http_referer, part: host, hint: Envoy's default format has no referrer}
    agent: {from: http_user_agent}
    host: {from: authority, part: host}
    latency_ms: {from: duration, unit: ms}
