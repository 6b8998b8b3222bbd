# Traefik's access log in its default text format. The first value is the client, or the whole
# X-Forwarded-For header where Traefik believed one.
schema:
  preset: nginx
  log_format:
    - '$http_x_forwarded_for - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" $request_count "$router" "$server_url" ${duration}ms'
  fields:
    referrer_host: {hint: set accessLog.fields.headers.names.Referer to keep in Traefik}
    agent: {hint: set accessLog.fields.headers.names.User-Agent to keep in Traefik}
    latency_ms: {from: duration, unit: ms}
