name: mcpform
description: Check the MCP setup of Claude Managed Agents, and review what a pull request grants

inputs:
  label:
    description: A pull request with this label may gain access. With none named, every gain fails
    default: ''
  path:
    description: The folder that has mcpform.toml, or the agents
    default: .
  strict:
    description: Whether warnings fail too
    default: 'false'
  wheel:
    description: The path or URL of an mcpform wheel to install, which saves compiling it
    default: ''
  mcpform:
    description: An installed mcpform to run. With neither this nor a wheel, the action compiles its own
    default: ''

runs:
  using: composite
  steps:
    - id: install
      name: Install mcpform
      shell: bash
      env:
        MCPFORM: ${{ inputs.mcpform }}
        WHEEL: ${{ inputs.wheel }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" install

    - name: Check
      shell: bash
      env:
        MCPFORM: ${{ steps.install.outputs.mcpform }}
        FOLDER: ${{ inputs.path }}
        IS_STRICT: ${{ inputs.strict }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" check

    - name: Review access
      if: ${{ !cancelled() && steps.install.outcome == 'success' && github.base_ref != '' }}
      shell: bash
      env:
        MCPFORM: ${{ steps.install.outputs.mcpform }}
        FOLDER: ${{ inputs.path }}
        LABEL: ${{ inputs.label }}
        HAS_LABEL: ${{ contains(github.event.pull_request.labels.*.name, inputs.label) }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" review
