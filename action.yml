name: patchplan
description: Apply edit plans written by coding agents, report on every file, and commit and push if asked
branding:
  icon: edit-3
  color: green

inputs:
  plans:
    description: Plan files or globs, one per line. By default, the plans in .patchplan/.
  plan:
    description: The text of one plan, in place of files.
  working-directory:
    description: The checkout to edit, relative to the workspace.
    default: .
  dry-run:
    description: Report what would happen. Nothing is written, checked, committed or pushed.
    default: "false"
  all-or-nothing:
    description: One rejection stops every file.
    default: "false"
  require-base:
    description: Refuse anchored edits that name no base.
    default: "false"
  allow:
    description: Globs, one per line, that open up ignored, untracked or protected paths.
  deny:
    description: Globs, one per line, of paths to refuse.
  check:
    description: A shell command to run after writing. If it fails, the run is rolled back.
  commit:
    description: true for one commit, each for one per file, or false. By default, the value of push.
  message:
    description: The commit message, in place of the plan's.
  branch:
    description: A branch to start at the checked-out commit, and to commit on. By default, the current one.
  push:
    description: Push the commit to origin, never by force.
    default: "false"
  push-partial:
    description: Push the accepted files even though others were rejected.
    default: "false"
  fail-on-rejection:
    description: Fail the step when a file is rejected or the check fails.
    default: "true"
  token:
    description: For fetching and pushing. By default, the credentials that the checkout kept, or else the job's token.
  replay:
    description: A folder of recorded cases to replay, in place of applying plans.

outputs:
  applied:
    description: The number of files applied.
    value: ${{ steps.run.outputs.applied }}
  unchanged:
    description: The number of files that needed no change.
    value: ${{ steps.run.outputs.unchanged }}
  rejected:
    description: The number of files rejected.
    value: ${{ steps.run.outputs.rejected }}
  skipped:
    description: The number of files left alone for another's sake.
    value: ${{ steps.run.outputs.skipped }}
  commit:
    description: The commit that was made, or the last of several. Empty if there is none.
    value: ${{ steps.run.outputs.commit }}
  pushed:
    description: true if the commit was pushed, and otherwise false.
    value: ${{ steps.push.outputs.pushed || 'false' }}
  report:
    description: The path of the full report, as JSON.
    value: ${{ steps.run.outputs.report }}
  summary:
    description: The path of the job summary, as Markdown.
    value: ${{ steps.run.outputs.summary }}
  passed:
    description: In a replay, the number of cases that passed.
    value: ${{ steps.run.outputs.passed }}
  failed:
    description: In a replay, the number of cases that failed.
    value: ${{ steps.run.outputs.failed }}

# Inputs travel as variables, never as script text. The step that runs the check is given no token.
runs:
  using: composite
  steps:
    - id: build
      shell: bash
      run: node "$GITHUB_ACTION_PATH/src/action/install.mjs"
    - id: prepare
      shell: bash
      run: exec node "$PATCHPLAN_ACTION/dist/action.cjs" prepare
      env:
        PATCHPLAN_ACTION: ${{ steps.build.outputs.home }}
        PATCHPLAN_TOKEN: ${{ inputs.token }}
        PATCHPLAN_JOB_TOKEN: ${{ github.token }}
        PATCHPLAN_INPUT_PLANS: ${{ inputs.plans }}
        PATCHPLAN_INPUT_PLAN: ${{ inputs.plan }}
        PATCHPLAN_INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        PATCHPLAN_INPUT_DRY_RUN: ${{ inputs.dry-run }}
        PATCHPLAN_INPUT_ALL_OR_NOTHING: ${{ inputs.all-or-nothing }}
        PATCHPLAN_INPUT_REQUIRE_BASE: ${{ inputs.require-base }}
        PATCHPLAN_INPUT_ALLOW: ${{ inputs.allow }}
        PATCHPLAN_INPUT_DENY: ${{ inputs.deny }}
        PATCHPLAN_INPUT_CHECK: ${{ inputs.check }}
        PATCHPLAN_INPUT_COMMIT: ${{ inputs.commit }}
        PATCHPLAN_INPUT_MESSAGE: ${{ inputs.message }}
        PATCHPLAN_INPUT_BRANCH: ${{ inputs.branch }}
        PATCHPLAN_INPUT_PUSH: ${{ inputs.push }}
        PATCHPLAN_INPUT_PUSH_PARTIAL: ${{ inputs.push-partial }}
        PATCHPLAN_INPUT_FAIL_ON_REJECTION: ${{ inputs.fail-on-rejection }}
        PATCHPLAN_INPUT_REPLAY: ${{ inputs.replay }}
    - id: run
      shell: bash
      run: exec node "$PATCHPLAN_ACTION/dist/action.cjs" run
      env:
        PATCHPLAN_ACTION: ${{ steps.build.outputs.home }}
    - id: push
      if: ${{ !cancelled() && steps.run.outputs.push != '' }}
      shell: bash
      run: exec node "$PATCHPLAN_ACTION/dist/action.cjs" push
      env:
        PATCHPLAN_ACTION: ${{ steps.build.outputs.home }}
        PATCHPLAN_TOKEN: ${{ inputs.token }}
        PATCHPLAN_JOB_TOKEN: ${{ github.token }}
        PATCHPLAN_PUSH: ${{ steps.run.outputs.push }}
