image: nginxinc/nginx-unprivileged:1.28
replicas: 2
rotateAtBytes: "50000000"

sketchdb:
  schema:
    preset: nginx
    # The same as in files/nginx.conf.
    log_format: '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" $host $request_time'
  sidecar:
    enabled: true
