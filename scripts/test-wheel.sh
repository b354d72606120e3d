#!/usr/bin/env bash
# Builds the wheel, and runs `check` from it as pip and as the action install it. Cargo reuses a release build.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

(cd "$root" && maturin build --release --quiet --out "$scratch")
cd "$scratch"
wheel=$(echo mcpform-*.whl)

python3 -m venv venv
venv/bin/pip install --quiet --no-index "./$wheel"

echo 'raise SystemExit("the action ran a file of the checkout")' >pip.py
PATH=$scratch/venv/bin:$PATH MCPFORM='' WHEEL=$wheel RUNNER_TEMP=$scratch GITHUB_OUTPUT=output bash "$root/scripts/action.sh" install

cp -R "$root/examples/scheduled" sound
printf 'name: A\nmodel: claude-opus-5\ntools: [{ type: mcp_toolset, mcp_server_name: gone }]\n' >broken.yaml
for mcpform in venv/bin/mcpform "$(sed 's/^mcpform=//' output)"; do
  "$mcpform" check sound
  status=0
  "$mcpform" check broken.yaml >report || status=$?
  [ $status = 1 ]
  grep --quiet dangling-toolset report
done
