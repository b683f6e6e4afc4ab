# The -system hooks run the pipelint that is on the PATH. The others install it once: from the release, if `rev`
# is one, and else by compiling it.
# A hook with no `stages` would run for every hook type that is installed, post-checkout too. Their names date from 3.2.0.

- id: pipelint
  name: pipelint
  description: Report the findings of the staged files.
  entry: pipelint check --tracked-only
  language: python
  files: &pipeline_files (?i)\.(py|sql|ya?ml|csv|json|avsc|tf|properties|toml)$
  require_serial: true
  minimum_pre_commit_version: 3.2.0
  stages: &stages [pre-commit, pre-merge-commit, pre-push, manual]

- id: pipelint-system
  name: pipelint
  description: Report the findings of the staged files, with an installed pipelint.
  entry: pipelint check --tracked-only
  language: system
  files: *pipeline_files
  require_serial: true
  minimum_pre_commit_version: 3.2.0
  stages: *stages

# A commit that only deletes files gives a hook no file names, so these always run.
- id: pipelint-changes
  name: pipelint (what this change introduces)
  description: Report what the commit introduces anywhere in the repository.
  entry: pipelint check --tracked-only --changes
  language: python
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
  stages: *stages

- id: pipelint-changes-system
  name: pipelint (what this change introduces)
  description: Report what the commit introduces anywhere in the repository, with an installed pipelint.
  entry: pipelint check --tracked-only --changes
  language: system
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
  stages: *stages
