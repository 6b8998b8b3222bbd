# Apache's common, combined and vhost_combined formats. sketchdb gives Apache's directives the names
# of nginx's variables, so only the advice differs.
schema:
  preset: nginx
  fields:
    latency_ms:
      hint: add %D to Apache's LogFormat, and give sketchdb that format with --log-format
