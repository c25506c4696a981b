name: Checkout
description: Stands in for actions/checkout. It leaves what that does, from the bare repositories under $REMOTES.
inputs:
  repository:
    description: The repository's folder under $REMOTES.
    default: OWNER/self
  path:
    description: Where to put it.
    default: .
  token:
    description: Not used.
  persist-credentials:
    description: Not used.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        REPOSITORY: ${{ inputs.repository }}
        FOLDER: ${{ inputs.path }}
      run: |
        git init -q "$FOLDER"
        cd "$FOLDER"
        git remote add origin "file://$REMOTES/$REPOSITORY"
        if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
          git fetch -q --depth=1 origin "$GITHUB_REF:refs/remotes/${GITHUB_REF#refs/}"
          git checkout -q --detach FETCH_HEAD
        else
          git fetch -q --depth=1 origin main
          git checkout -q -B main origin/main
        fi
