# A Kafka broker, and a client to feed it.
# shellcheck shell=bash
TEST_PYTHON+=(confluent-kafka==2.12.2)
need_jars kafka tests/kafka/pom.xml
