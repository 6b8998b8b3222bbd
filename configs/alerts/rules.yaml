# Prometheus alerts. The first group uses the standing queries of ../nginx.yaml. It compares lower
# bounds, so the error of an estimate cannot raise an alert.
groups:
  - name: web
    rules:
      - alert: WebErrors
        expr: web_error_ratio_lower > 0.05 and web_requests_lower >= 100
        for: 5m
        annotations:
          summary: Over 5% of the requests to {{ or $labels.host $labels.instance }} fail.
      - alert: WebSlow
        expr: web_latency_p99_lower > 1000 and web_requests_lower >= 100
        for: 10m
        annotations:
          summary: The p99 of {{ or $labels.host $labels.instance }} is over a second.

  - name: sketchdb
    rules:
      - alert: SketchdbDown
        expr: up{job="sketchdb"} == 0
        for: 5m
        annotations:
          summary: The agent does not answer.
      - alert: SketchdbCannotStore
        expr: sketchdb_store_blocked == 1
        for: 2m
        annotations:
          summary: Commits fail and reading waits. Look for a full disk.
      - alert: SketchdbRejectsLines
        expr: >
          sum without (outcome, reason) (rate(sketchdb_lines_total{outcome="rejected"}[10m]))
          / sum without (outcome, reason) (rate(sketchdb_lines_total[10m])) > 0.05
        for: 10m
        annotations:
          summary: Over 5% of lines are rejected. The log's format may have changed.
      - alert: SketchdbFallsBehind
        expr: sketchdb_source_lag_bytes > 100e6
        for: 10m
        annotations:
          summary: Over 100 MB of {{ $labels.source }} wait to be read.
      - alert: SketchdbLosesDatagrams
        expr: increase(sketchdb_source_dropped_total[10m]) > 0
        annotations:
          summary: Datagrams to {{ $labels.source }} were lost.
      - alert: SketchdbSeesNoEvents
        expr: time() - sketchdb_last_event_timestamp_seconds > 3600
        annotations:
          summary: The newest stored event is over an hour old.
