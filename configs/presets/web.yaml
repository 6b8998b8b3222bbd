# What every web preset keeps, so that their files merge. By itself it reads NDJSON whose keys have
# these names already.
schema:
  dims: [host, status, bot, static]
  sketches:
    - ip:distinct
    - visitor:distinct
    - path:topk
    - referrer_host:topk
    - bytes:stats
    - latency_ms:histogram
    - latency_ms:stats
  fields:
    ip: {type: ip}
    method: {part: method}
    path: {from: "path|uri|url", part: path}
    status: {type: int}
    bytes: {type: int}
    referrer_host: {from: "referrer_host|referrer|referer", part: host}
    agent: {from: "agent|user_agent"}
    host: {part: host}
    latency_ms: {type: number}
    visitor: {from: [ip, agent]}
    # Browsers call themselves Mozilla or Opera; a client that does not, or is merely "compatible",
    # or leaves a contact address, is a program. Cubot makes phones. Some logs have no agent at all,
    # so a missing one proves nothing.
    bot:
      from: agent
      match:
        '^$': false
        '(?i)(^|[^u]|[^c]u)bot|crawl|spider|slurp|scan|monitor|uptime|fetch|feed|preview|headless|lighthouse|phantomjs|favicon|mshots|https?://|@': true
        'compatible; ?(MSIE [0-9]|Konqueror/)': false
        'compatible;|^Mozilla/[0-9.]*$': true
        '^(Mozilla|Opera)/': false
        '(?i)cfnetwork|dalvik|okhttp|browser': false
      else: true
    extension: {from: path, part: extension}
    static:
      from: extension
      match:
        '^(css|js|mjs|map|png|jpe?g|gif|svg|ico|webp|avif|bmp|woff2?|ttf|otf|eot|mp[34]|webm|ogg|wasm|webmanifest)$': true
        '^$': false
      else: false
