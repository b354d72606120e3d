# Five mistakes that people really make. Each has a fix under Problems.
name: Mend me
model: claude-opus-5
mcp_servers:
  - type: url
    name: linear
    url: https://mcp.linear.app/sse
  - type: url
    name: docs
    url: learn.microsoft.com/api/mcp
tools:
  - type: mcp_toolset
    mcp_server_name: linaer
    default_config:
      permission_policy: always_ask
  - type: mcp_toolset
    mcp_server_name: docs
    configs:
      - name: microsoft_docs_fetch
        enabled: no
