# Copy this to .github/workflows/, and review-access.sh to .github/.
# Set the repository variable MCPFORM_GIT to the address that mcpform is cloned from.
name: Agents

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: cargo install --locked --git "$MCPFORM_GIT" mcpform
        env:
          MCPFORM_GIT: ${{ vars.MCPFORM_GIT }}
      - run: mcpform check --format github
      - name: Review access against the base branch
        if: ${{ !cancelled() }}
        run: bash .github/review-access.sh "origin/$GITHUB_BASE_REF" >> "$GITHUB_STEP_SUMMARY"
