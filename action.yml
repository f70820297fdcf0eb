name: k136-lint
description: Finds what a Kubernetes upgrade will break, and annotates the pull request.

inputs:
  paths:
    description: Files and folders to check, one to a line.
    default: .
  target:
    description: The Kubernetes version to upgrade to. By default, the one in k136-lint.toml.
    default: ""
  args:
    description: Further arguments, one to a line.
    default: ""

runs:
  using: composite
  steps:
    - name: Install k136-lint, unless it is on PATH
      shell: bash
      run: |
        if ! command -v k136-lint >/dev/null; then
          cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/k136-lint"
          echo "$RUNNER_TEMP/k136-lint/bin" >>"$GITHUB_PATH"
        fi
    - name: Check
      shell: bash
      # Inputs travel as variables, so that the shell never parses them.
      env:
        PATHS: ${{ inputs.paths }}
        TARGET: ${{ inputs.target }}
        ARGS: ${{ inputs.args }}
      run: |
        words=(--format github)
        [[ -z $TARGET ]] || words+=("--target=$TARGET")
        while IFS= read -r line; do
          [[ -z $line ]] || words+=("$line")
        done <<<"$ARGS"$'\n--\n'"$PATHS"
        k136-lint "${words[@]}"
