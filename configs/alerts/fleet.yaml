# Prometheus alerts on shipping and Kafka, to use with rules.yaml.
groups:
  - name: sketchdb-shipping
    rules:
      - alert: SketchdbCannotShip
        expr: >
          increase(sketchdb_ship_errors_total[5m]) > 0
          and increase(sketchdb_shipped_batches_total[5m]) == 0
        for: 10m
        annotations:
          summary: Upstream takes no batches, and they wait. The agent's log says why.
      - alert: SketchdbOutboxFills
        expr: sketchdb_outbox_bytes / sketchdb_outbox_limit_bytes > 0.5
        for: 5m
        annotations:
          summary: The outbox is over half full. Once it is full, its oldest batches become gaps.
      - alert: SketchdbDropsBatches
        expr: increase(sketchdb_outbox_dropped_total[10m]) > 0
        annotations:
          summary: Batches left the outbox without reaching upstream.
      - alert: SketchdbRefusesBatches
        expr: increase(sketchdb_received_batches_total{outcome=~"mismatch|corrupt"}[10m]) > 0
        annotations:
          summary: Batches were refused as {{ $labels.outcome }}. The receiver's log says why.
      - alert: SketchdbIgnoresSketches
        expr: increase(sketchdb_ignored_sketches_total[10m]) > 0
        for: 30m
        annotations:
          summary: Senders ship a sketch that this file lacks. Add it with `sketchdb alter`.
      # Not for each sender, since pods come and go under new names.
      - alert: SketchdbHearsNoSender
        expr: time() - max without (sender) (sketchdb_sender_last_contact_timestamp_seconds) > 900
        annotations:
          summary: No sender has reached this receiver for 15 minutes.
      - alert: SketchdbHasNewGap
        expr: sketchdb_gaps > sketchdb_gaps offset 30m
        annotations:
          summary: Events were lost. `sketchdb info` says when and why.

  - name: sketchdb-kafka
    rules:
      - alert: SketchdbKafkaLags
        expr: sum by (job, topic) (sketchdb_kafka_lag_records) > 1e6
        for: 10m
        annotations:
          summary: Over a million records of {{ $labels.topic }} are not stored yet.
      - alert: SketchdbKafkaStartsOver
        expr: increase(sketchdb_kafka_restarts_total[10m]) > 5
        for: 15m
        annotations:
          summary: The reader of {{ $labels.source }} keeps starting over. Look for constant rebalances.
