# The page's tests drive Debian's own browser, so Playwright downloads none.
# shellcheck shell=bash
need_packages chromium fonts-dejavu-core
TEST_PYTHON+=(playwright==1.66.1)
