# The systems that sketches are exchanged with.
# shellcheck shell=bash
TEST_PYTHON+=(datasketches==5.2.0)
need_packages redis-server postgresql
# The extension's package bears the version of this release's PostgreSQL.
if postgres_version=$(dpkg-query -W -f '${Version}' postgresql 2>/dev/null); then
  need_packages "postgresql-${postgres_version%%+*}-hll"
fi
command -v javac >/dev/null || need_packages default-jdk-headless
need_jars datasketches tests/interop/pom.xml
