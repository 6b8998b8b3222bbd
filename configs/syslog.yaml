# Takes nginx's access log as datagrams, so that no line is ever on disk. In nginx, one of:
#
#   access_log syslog:server=127.0.0.1:5514;
#   access_log syslog:server=unix:/run/sketchdb/syslog.sock;
#
# What is sent while the agent is down is lost. Follow a file where every line must count.
schema:
  preset: nginx

sources:
  - type: syslog
    listen: 127.0.0.1:5514  # or unix:/run/sketchdb/syslog.sock

sinks:
  - type: file
    path: "${STATE_DIRECTORY:-.}/site.sk"

flush_interval: 1s  # What a crash can lose.
listen: 127.0.0.1:9464
