# A member of a Kafka consumer group. Run as many as the topic has partitions, or fewer. It needs
# no disk: the centre holds the offsets with the cells, and gives it the schema.
sources:
  - type: kafka
    brokers: "${BROKERS}"  # Such as kafka-1:9093,kafka-2:9093
    topics: [access-log]
    group: sketchdb
    labels: {region: "${REGION}"}
    # librdkafka's own. Leave them out for a broker with neither TLS nor SASL.
    properties:
      security.protocol: sasl_ssl
      sasl.mechanism: SCRAM-SHA-512
      sasl.username: sketchdb
      sasl.password: "${KAFKA_PASSWORD}"

sinks:
  - type: http
    url: "${UPSTREAM}"  # Such as https://centre.example:9465
    token_file: "${SECRETS:-/etc/sketchdb}/ship.token"
    ca_file: "${SECRETS:-/etc/sketchdb}/ca.pem"

listen: "${LISTEN:-127.0.0.1:9464}"
