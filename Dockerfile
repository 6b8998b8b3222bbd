# Debian 13, because SCRAM with Kafka 4 needs a newer librdkafka than Debian 12 has.
FROM debian:13-slim AS build
COPY . /src
RUN /src/scripts/package

FROM debian:13-slim
# The Helm chart runs as this user too.
RUN groupadd --gid 65532 sketchdb && \
    useradd --uid 65532 --gid 65532 --no-log-init --home-dir /var/lib/sketchdb --shell /usr/sbin/nologin sketchdb
RUN --mount=from=build,source=/src/build/packages,target=/packages \
    apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /packages/sketchdb_*.deb ca-certificates && \
    rm -rf /var/lib/apt/lists/*
USER 65532:65532
WORKDIR /var/lib/sketchdb
EXPOSE 9464 9465
ENTRYPOINT ["sketchdb"]
CMD ["--help"]
