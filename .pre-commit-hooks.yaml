- id: patchplan
  name: patchplan
  description: Apply the edit plans staged in .patchplan/
  language: node
  entry: patchplan hook --no-stage
  files: ^\.patchplan/
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
