#!/bin/sh
# Runs nginx and rotates its log, which nothing else in a pod would do. Usage: start.sh BYTES
log=/var/log/web/access.log

rotate_while_nginx_runs() {
  while sleep 1 && kill -0 $$; do
    [ "$(stat -c %s $log)" -ge "$1" ] || continue
    for n in 3 2 1; do
      [ ! -e $log.$n ] || mv $log.$n $log.$((n + 1))
    done
    mv $log $log.1
    kill -USR1 $$
  done
}

rotate_while_nginx_runs "$1" &
exec nginx -e stderr -c /etc/web/nginx.conf
