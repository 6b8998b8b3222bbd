# Run with: promtool test rules rules_test.yaml
rule_files: [rules.yaml]

tests:
  - name: only a lower bound past the threshold, with enough requests, raises an alert
    interval: 1m
    input_series:
      - {series: 'web_requests_lower{host="bad"}', values: 500x20}
      - {series: 'web_error_ratio_lower{host="bad"}', values: 0.06x20}
      - {series: 'web_latency_p99_lower{host="bad"}', values: 1010x20}
      - {series: 'web_requests_lower{host="unsure"}', values: 500x20}
      - {series: 'web_error_ratio{host="unsure"}', values: 0.06x20}
      - {series: 'web_error_ratio_lower{host="unsure"}', values: 0.04x20}
      - {series: 'web_latency_p99{host="unsure"}', values: 1005x20}
      - {series: 'web_latency_p99_lower{host="unsure"}', values: 995x20}
      - {series: 'web_requests_lower{host="quiet"}', values: 2x20}
      - {series: 'web_error_ratio_lower{host="quiet"}', values: 0.5x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: WebErrors}
      - eval_time: 5m
        alertname: WebErrors
        exp_alerts:
          - exp_labels: {host: bad}
            exp_annotations: {summary: Over 5% of the requests to bad fail.}
      - eval_time: 10m
        alertname: WebSlow
        exp_alerts:
          - exp_labels: {host: bad}
            exp_annotations: {summary: The p99 of bad is over a second.}

  - name: a sick agent raises each alert, and a well one none
    interval: 1m
    input_series:
      - {series: 'up{job="sketchdb", instance="sick"}', values: 0x70}
      - {series: 'up{job="sketchdb", instance="well"}', values: 1x70}
      - {series: 'sketchdb_store_blocked{instance="sick"}', values: 1x70}
      - {series: 'sketchdb_store_blocked{instance="well"}', values: 0x70}
      - {series: 'sketchdb_lines_total{instance="sick", outcome="accepted"}', values: 0+90x70}
      - {series: 'sketchdb_lines_total{instance="sick", outcome="rejected", reason="bad_time"}', values: 0+10x70}
      - {series: 'sketchdb_lines_total{instance="well", outcome="accepted"}', values: 0+99x70}
      - {series: 'sketchdb_lines_total{instance="well", outcome="rejected", reason="bad_time"}', values: 0+1x70}
      - {series: 'sketchdb_source_lag_bytes{instance="sick", source="log"}', values: 200000000x70}
      - {series: 'sketchdb_source_lag_bytes{instance="well", source="log"}', values: 5000x70}
      - {series: 'sketchdb_source_dropped_total{instance="sick", source="udp"}', values: 0+1x70}
      - {series: 'sketchdb_source_dropped_total{instance="well", source="udp"}', values: 7x70}
      - {series: 'sketchdb_last_event_timestamp_seconds{instance="sick"}', values: 0x70}
      - {series: 'sketchdb_last_event_timestamp_seconds{instance="well"}', values: 0+60x70}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="SketchdbDown", instance="sick"}', value: 1}
          - {labels: '{alertname="SketchdbCannotStore", instance="sick"}', value: 1}
          - {labels: '{alertname="SketchdbRejectsLines", instance="sick"}', value: 1}
          - {labels: '{alertname="SketchdbFallsBehind", instance="sick"}', value: 1}
          - {labels: '{alertname="SketchdbLosesDatagrams", instance="sick"}', value: 1}
          - {labels: '{alertname="SketchdbSeesNoEvents", instance="sick"}', value: 1}
