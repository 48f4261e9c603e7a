name: agents check
description: Holds a change to the repository's rules, and shows each finding on its line. Check out with fetch-depth 0.

inputs:
  package:
    description: >-
      The path of a wheel or an archive from `cargo xtask dist`. Without one, the `agents` on PATH is used, or else
      one is built from this action's own files, which needs Rust and takes ten minutes or more.
    default: ""
  sha256:
    description: The checksum that the package must have. Set it wherever a pull request could replace the package.
    default: ""
  base:
    description: >-
      The revision that the change starts from, whose rules count. By default, the base of the pull request or of the
      merge group, or the commit before a push.
    default: ""
  strict:
    description: With `true`, a rule that cannot be decided fails the job too.
    default: "false"
  working-directory:
    description: Where the repository is checked out.
    default: .

runs:
  using: composite
  steps:
    - name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so that none of their text can become code.
      env:
        PACKAGE: ${{ inputs.package }}
        SHA256: ${{ inputs.sha256 }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        EVENT_BASE: ${{ github.event.merge_group.base_sha || github.event.before }}
      run: |
        fail() { echo "::error title=agents::$1"; exit 2; }

        base=${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
        base=${base:-$EVENT_BASE}
        # The first push of a branch has only zeros before it.
        [[ $base == *[!0]* ]] || fail "this event has no base revision; set the input base"
        # A lone hyphen would check an empty patch, and pass.
        [[ $base != -* ]] || fail "the input base is not a revision"
        flags=(--diff "$base" --trust --format github)
        case $STRICT in
          true) flags+=(--strict) ;;
          false) ;;
          *) fail "the input strict is neither true nor false" ;;
        esac

        [[ -z $PACKAGE$SHA256 || -f $PACKAGE ]] || fail "the input package names no file"
        if [[ -n $SHA256 ]]; then
          sum=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$PACKAGE")
          [[ ${sum%% *} == "$SHA256" ]] || fail "the package has the checksum ${sum%% *}, not that of the input sha256"
        fi

        prefix=$(mktemp -d "$RUNNER_TEMP/agents.XXXXXX")
        agents=$prefix/bin/agents
        case $PACKAGE in
          # Without -I, Python would run a pip.py that the change brings along.
          *.whl) python3 -I -m pip install --quiet --disable-pip-version-check --no-index --target "$prefix" -- "$PACKAGE" ;;
          *.tar.gz) tar -xzf - --strip-components=1 -C "$prefix" <"$PACKAGE" ;;
          ?*) fail "the input package is neither a .whl nor a .tar.gz" ;;
          *)
            if command -v agents >/dev/null; then
              agents=agents
            else
              # Cargo and rustup read settings from the folder they start in, which must not be the change's.
              (cd "$GITHUB_ACTION_PATH" && cargo install --locked --path . --root "$prefix" --target-dir "$prefix/target")
            fi
            ;;
        esac
        "$agents" check "${flags[@]}"
