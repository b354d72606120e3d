#!/usr/bin/env bash
# Usage, from a repository's root: review-access.sh BASE
# Prints, as Markdown, what each agent gains and loses against that commit, and fails if any gains.
set -euo pipefail

# The whole base is checked out, so that a change to an included file counts too.
base=$(mktemp -d)
git worktree add --quiet --detach "$base" "$1"
trap 'git worktree remove --force "$base"' EXIT

# The check finds the agents. Its own verdict is not what is asked here.
report=$(mcpform check --format json 2>/dev/null) || [ $? = 1 ]

status=0
while IFS= read -r agent; do
  old=$base/$agent
  [ -f "$old" ] || old=/dev/null
  changes=$(mcpform diff --format markdown --fail-on-widening -- "$old" "$agent") || status=1
  [[ $changes == *$'\nNo change.' ]] || printf '%s\n\n' "$changes"
done < <(jq --raw-output '.files[] | select(.kind == "agent") | .path' <<<"$report")
exit $status
