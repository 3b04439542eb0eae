# Save as .github/workflows/lab.yml, in a repository with lab.yaml, lab.lock and hosts.ini.
# Secrets: LAB_SSH_KEY (a private key) and LAB_SUDO_PASSWORD.
# Variables: JSETUP_GIT (jsetup's git URL) and JSETUP_REV (the commit to build).
name: lab

on:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: lab

jobs:
  lab:
    # The runner needs cargo, and a route to the boards.
    runs-on: [self-hosted, linux]
    timeout-minutes: 180
    env:
      JSETUP_SUDO_PASSWORD: ${{ secrets.LAB_SUDO_PASSWORD }}
    steps:
      - uses: actions/checkout@v4

      - name: Install jsetup
        env:
          JSETUP_GIT: ${{ vars.JSETUP_GIT }}
          JSETUP_REV: ${{ vars.JSETUP_REV }}
        run: |
          cargo install --locked --git "$JSETUP_GIT" --rev "$JSETUP_REV" --root "$RUNNER_TOOL_CACHE/jsetup" jsetup
          echo "$RUNNER_TOOL_CACHE/jsetup/bin" >>"$GITHUB_PATH"

      - name: Save the key
        env:
          LAB_SSH_KEY: ${{ secrets.LAB_SSH_KEY }}
        run: |
          umask 077
          printf '%s\n' "$LAB_SSH_KEY" | tr -d '\r' >"$RUNNER_TEMP/lab-key"

      # A board that ./known_hosts lacks is trusted on first sight. Commit that file from the first
      # run's artifact, and a changed key is refused from then on.
      - name: Apply and prove
        if: github.event_name != 'schedule'
        run: >-
          jsetup apply lab.yaml --inventory hosts.ini --identity "$RUNNER_TEMP/lab-key"
          --known-hosts known_hosts --accept-new-host-keys
          --locked --require-proof --canary 1 --yes --junit jsetup-out/junit.xml

      - name: Look for drift
        if: github.event_name == 'schedule'
        run: >-
          jsetup plan lab.yaml --inventory hosts.ini --identity "$RUNNER_TEMP/lab-key"
          --known-hosts known_hosts --accept-new-host-keys
          --locked --check --junit jsetup-out/junit.xml

      # The baseline is the record of a good run: commit jsetup-out/orin01/latest.profile.json under that name.
      - name: Compare the model's speed with the baseline
        if: github.event_name != 'schedule' && hashFiles('baseline.profile.json') != ''
        run: |
          jsetup profile --inventory hosts.ini --limit orin01 --identity "$RUNNER_TEMP/lab-key" \
            --known-hosts known_hosts --accept-new-host-keys --onnx model.onnx --fp16 --label latest
          jsetup compare baseline.profile.json jsetup-out/orin01/latest.profile.json --check \
            --junit jsetup-out/speed.xml --html jsetup-out/speed.html --markdown >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: lab
          path: |
            jsetup-out
            known_hosts
