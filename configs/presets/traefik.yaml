# Traefik's access log with `format: json`.
schema:
  preset: web
  time: "StartUTC|StartLocal"
  fields:
    ip: {from: "ClientHost|ClientAddr", type: ip}
    method: {from: RequestMethod}
    path: {from: RequestPath, part: path}
    status: {from: DownstreamStatus, type: int}
    bytes: {from: DownstreamContentSize, type: int}
    referrer_host:
      from: request_Referer
      part: host
      hint: set accessLog.fields.headers.names.Referer to keep in Traefik
    agent:
      from: request_User-Agent
      hint: set accessLog.fields.headers.names.User-Agent to keep in Traefik
    host: {from: RequestHost, part: host}
    latency_ms: {from: Duration, unit: ns, hint: keep the Duration field in Traefik's accessLog.fields}
