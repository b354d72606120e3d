# An allowlist: the default is off, so the agent gets only the tools named here,
# and none that the server adds later.
name: Issue triage
model: claude-opus-5
mcp_servers:
  - type: url
    name: github
    url: https://api.githubcopilot.com/mcp/
tools:
  - type: mcp_toolset
    mcp_server_name: github
    default_config:
      enabled: false
      permission_policy: { type: always_ask }
    configs:
      # Reading runs without asking.
      - name: list_issues
        enabled: true
        permission_policy: { type: always_allow }
      # Writing follows the default policy, and asks.
      - name: add_issue_comment
        enabled: true
