#!/bin/sh
# Double-click to open idres. uv fetches Python and the libraries the first time.
cd "$(dirname "$0")" || exit 1
PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin"
if ! command -v uvx >/dev/null; then
  printf 'idres needs uv, which installs Python for it. Get uv from astral.sh now? [y/n] '
  read -r answer
  case "$answer" in
    [yY]*) curl -LsSf https://astral.sh/uv/install.sh | sh ;;
  esac
fi
if ! command -v uvx >/dev/null; then
  echo 'uv is not installed. See https://docs.astral.sh/uv/ for other ways to get it.'
  exit 1
fi
echo 'Starting idres. The first time takes a few minutes. Keep this window open while you work.'
# A company proxy has a certificate of its own, which only the system knows.
UV_SYSTEM_CERTS=1 exec uvx --from . idres "$@"
