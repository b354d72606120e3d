name: Digest sandbox
config:
  type: cloud
  networking:
    type: limited
    # Without the server's host here, the session is refused.
    allowed_hosts: [api.githubcopilot.com]
