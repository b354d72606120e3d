#!/usr/bin/env bash
# The steps of action.yml. Their inputs come as variables, so that no text of a pull request is ever run.
set -euo pipefail

install() {
  if [ -n "$MCPFORM" ] && [ -n "$WHEEL" ]; then
    echo "::error title=mcpform::Give the input \"mcpform\" or the input \"wheel\", not both."
    return 2
  elif [ -n "$WHEEL" ]; then
    # Without -I, Python would run a pip.py that a pull request put in the checkout.
    python3 -I -m pip install --quiet --no-index --no-deps --upgrade --target "$RUNNER_TEMP/mcpform" -- "$WHEEL"
    MCPFORM=$RUNNER_TEMP/mcpform/bin/mcpform
  elif [ -z "$MCPFORM" ]; then
    # Away from the checkout, whose toolchain file and cargo settings a pull request could change.
    cd "$GITHUB_ACTION_PATH"
    cargo install --locked --path crates/cli --root "$RUNNER_TEMP/mcpform"
    MCPFORM=$RUNNER_TEMP/mcpform/bin/mcpform
  fi
  [[ $MCPFORM != */* ]] || MCPFORM=$(realpath "$MCPFORM")
  echo "mcpform=$MCPFORM" >>"$GITHUB_OUTPUT"
}

check() {
  local flags=(--format github)
  [ "$IS_STRICT" != true ] || flags+=(--strict)
  "$MCPFORM" check "${flags[@]}" -- "$FOLDER"
}

review() {
  local report=$RUNNER_TEMP/mcpform-review.md status=0
  # GitHub drops a summary of over 1 MiB whole. Gains come first, so a cut takes them last.
  local most_bytes=1000000
  cd -- "$FOLDER"
  "$MCPFORM" diff --base "refs/remotes/origin/$GITHUB_BASE_REF" --format markdown --fail-on-widening >"$report" || status=$?
  head -c $most_bytes "$report" >>"$GITHUB_STEP_SUMMARY"
  [ "$(wc -c <"$report")" -le $most_bytes ] || printf '\n\n**The review is longer than GitHub shows.**\n' >>"$GITHUB_STEP_SUMMARY"
  [ $status = 1 ] || return $status
  if [ "$HAS_LABEL" = true ]; then
    printf '\nThe label "%s" accepts these gains.\n' "$LABEL" >>"$GITHUB_STEP_SUMMARY"
  else
    echo "::error title=mcpform::This pull request widens access. The job summary says how.${LABEL:+ To accept it, add the label \"$LABEL\".}"
    return 1
  fi
}

"$1"
