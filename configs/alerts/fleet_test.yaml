# Run with: promtool test rules fleet_test.yaml
rule_files: [fleet.yaml]

tests:
  - name: a sick fleet raises each alert, and a well one none
    interval: 1m
    input_series:
      - {series: 'sketchdb_ship_errors_total{job="sick"}', values: 0+2x60}
      - {series: 'sketchdb_shipped_batches_total{job="sick"}', values: 9x60}
      # Some errors while batches still go through, and no batches because there are no lines.
      - {series: 'sketchdb_ship_errors_total{job="well"}', values: 0+1x60}
      - {series: 'sketchdb_shipped_batches_total{job="well"}', values: 0+12x60}
      - {series: 'sketchdb_ship_errors_total{job="idle"}', values: 3x60}
      - {series: 'sketchdb_shipped_batches_total{job="idle"}', values: 9x60}
      - {series: 'sketchdb_outbox_bytes{job="sick"}', values: 600x60}
      - {series: 'sketchdb_outbox_limit_bytes{job="sick"}', values: 1000x60}
      - {series: 'sketchdb_outbox_bytes{job="well"}', values: 400x60}
      - {series: 'sketchdb_outbox_limit_bytes{job="well"}', values: 1000x60}
      - {series: 'sketchdb_outbox_dropped_total{job="sick"}', values: 0+1x60}
      - {series: 'sketchdb_outbox_dropped_total{job="well"}', values: 4x60}
      - {series: 'sketchdb_received_batches_total{job="sick", outcome="mismatch"}', values: 0+1x60}
      - {series: 'sketchdb_received_batches_total{job="well", outcome="conflict"}', values: 0+1x60}
      - {series: 'sketchdb_ignored_sketches_total{job="sick"}', values: 0+5x60}
      - {series: 'sketchdb_ignored_sketches_total{job="well"}', values: 0+5x10 50x49}
      - {series: 'sketchdb_sender_last_contact_timestamp_seconds{job="sick", sender="a"}', values: 60x60}
      - {series: 'sketchdb_sender_last_contact_timestamp_seconds{job="well", sender="gone"}', values: 60x60}
      - {series: 'sketchdb_sender_last_contact_timestamp_seconds{job="well", sender="b"}', values: 0+60x60}
      - {series: 'sketchdb_gaps{job="sick"}', values: 0x40 1x19}
      - {series: 'sketchdb_gaps{job="well"}', values: 2x60}
      - {series: 'sketchdb_kafka_lag_records{job="sick", topic="t", partition="0"}', values: 600000x60}
      - {series: 'sketchdb_kafka_lag_records{job="sick", topic="t", partition="1"}', values: 600000x60}
      - {series: 'sketchdb_kafka_lag_records{job="well", topic="t", partition="0"}', values: 600000x60}
      - {series: 'sketchdb_kafka_restarts_total{job="sick", source="t"}', values: 0+1x60}
      - {series: 'sketchdb_kafka_restarts_total{job="well", source="t"}', values: 0x50 8x9}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 55m
        exp_samples:
          - {labels: '{alertname="SketchdbCannotShip", job="sick"}', value: 1}
          - {labels: '{alertname="SketchdbOutboxFills", job="sick"}', value: 1}
          - {labels: '{alertname="SketchdbDropsBatches", job="sick"}', value: 1}
          - {labels: '{alertname="SketchdbRefusesBatches", job="sick"}', value: 1}
          - {labels: '{alertname="SketchdbIgnoresSketches", job="sick"}', value: 1}
          - {labels: '{alertname="SketchdbHearsNoSender", job="sick"}', value: 1}
          - {labels: '{alertname="SketchdbHasNewGap", job="sick"}', value: 1}
          - {labels: '{alertname="SketchdbKafkaLags", job="sick"}', value: 1}
          - {labels: '{alertname="SketchdbKafkaStartsOver", job="sick"}', value: 1}
