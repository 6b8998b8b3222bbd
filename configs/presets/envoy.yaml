# Envoy's default text format, whose only client address is the X-Forwarded-For header, and Istio's.
schema:
  preset: web
  log_format:
    - '[$time_iso8601] "$request" $status $response_flags $bytes_received $bytes_sent $duration $upstream_service_time "$http_x_forwarded_for" "$http_user_agent" "$request_id" "$authority" "$upstream_host"'
    - '[$time_iso8601] "$request" $status $response_flags $response_code_details $connection_termination_details "$upstream_transport_failure_reason" $bytes_received $bytes_sent $duration $upstream_service_time "$http_x_forwarded_for" "$http_user_agent" "$request_id" "$authority" "$upstream_host" $upstream_cluster $upstream_local_address $downstream_local_address $downstream_remote_address $requested_server_name $route_name'
  fields:
    ip:
      from: [http_x_forwarded_for, downstream_remote_address]
      type: ip
      hint: set use_remote_address in Envoy's HTTP connection manager
    method: {from: request, part: method}
    path: {from: request, part: path}
    bytes: {from: bytes_sent, type: int}
    referrer_host: {from: http_referer, part: host, hint: Envoy's default format has no referrer}
    agent: {from: http_user_agent}
    host: {from: authority, part: host}
    latency_ms: {from: duration, unit: ms}
    # Without an address it would count kinds of browser.
    visitor: {if: ip IS NOT NULL}
