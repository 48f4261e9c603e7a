# Both use the `agents` on PATH, since building it takes ten minutes or more.
- id: agents-check
  name: agents check
  description: Holds what is staged, or what is being pushed, to the repository's rules.
  entry: agents check --staged
  language: system
  pass_filenames: false
  # The framework leaves deleted files out, and would skip a commit that only deletes.
  always_run: true
  # Warnings and undecided rules exit 0, and would be hidden.
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: agents-sync
  name: agents sync
  description: Fails if .agents/invariants.toml is behind the instruction files, such as AGENTS.md.
  entry: agents sync --check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
