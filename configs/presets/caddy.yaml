# Caddy's JSON access log. Its other messages share the stream, and are skipped: those of
# http.log.error repeat a request that the access log has too.
schema:
  preset: web
  where: "logger IS NOT NULL AND logger LIKE 'http.log.access%'"
  fields:
    ip:
      from: ["request.headers.X-Forwarded-For", "request.client_ip|request.remote_ip|request.remote_addr"]
      type: ip
    method: {from: request.method}
    path: {from: request.uri, part: path}
    bytes: {from: size, type: int}
    referrer_host: {from: request.headers.Referer, part: host}
    agent: {from: request.headers.User-Agent}
    host: {from: request.host, part: host}
    latency_ms: {from: duration, unit: s, hint: leave Caddy's duration_format at its default of seconds}
