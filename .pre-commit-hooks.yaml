- id: mcpform
  name: mcpform
  description: Check Claude Managed Agents definitions.
  # pre-commit's Rust support installs a repository's root package, which here is the editor. pip builds the CLI.
  language: python
  entry: mcpform check
  # A change to an included file can break an agent that did not change, so the whole repository is walked.
  pass_filenames: false
  files: (\.(ya?ml|jsonl?|md|markdown|toml)|mcpform\.lock)$
