# What reads the installed files: shells, man, systemd and dpkg's tools.
# shellcheck shell=bash
need_packages zsh fish man-db systemd dpkg-dev file
