# Save as .gitlab-ci.yml, in a repository with lab.yaml, lab.lock and hosts.ini.
# CI/CD variables: LAB_SSH_KEY (type File: a private key), JSETUP_SUDO_PASSWORD (masked),
# JSETUP_GIT (jsetup's git URL) and JSETUP_REV (the commit to build).
.lab:
  image: rust:1
  tags: [lab] # a runner with a route to the boards
  resource_group: lab
  timeout: 3h
  cache:
    key: jsetup-$JSETUP_REV
    paths: [.tools]
  before_script:
    - cargo install --locked --git "$JSETUP_GIT" --rev "$JSETUP_REV" --root .tools jsetup
    - export PATH="$PWD/.tools/bin:$PATH"
    # ssh refuses a key that others can read, or that lacks its last line break.
    - KEY=$(mktemp) && { tr -d '\r' <"$LAB_SSH_KEY"; echo; } >"$KEY"
  artifacts:
    when: always
    paths: [jsetup-out, known_hosts]
    reports:
      junit: jsetup-out/*.xml

# A board that ./known_hosts lacks is trusted on first sight. Commit that file from the first run's
# artifacts, and a changed key is refused from then on.
apply:
  extends: .lab
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - >-
      jsetup apply lab.yaml --inventory hosts.ini --identity "$KEY"
      --known-hosts known_hosts --accept-new-host-keys
      --locked --require-proof --canary 1 --yes --junit jsetup-out/junit.xml

drift:
  extends: .lab
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - >-
      jsetup plan lab.yaml --inventory hosts.ini --identity "$KEY"
      --known-hosts known_hosts --accept-new-host-keys
      --locked --check --junit jsetup-out/junit.xml

# The baseline is the record of a good run: commit jsetup-out/orin01/latest.profile.json under that name.
speed:
  extends: .lab
  needs: [{job: apply, artifacts: false}]
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      exists: [baseline.profile.json]
  script:
    - >-
      jsetup profile --inventory hosts.ini --limit orin01 --identity "$KEY"
      --known-hosts known_hosts --accept-new-host-keys --onnx model.onnx --fp16 --label latest &&
      jsetup compare baseline.profile.json jsetup-out/orin01/latest.profile.json --check
      --junit jsetup-out/speed.xml --html jsetup-out/speed.html
