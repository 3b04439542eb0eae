# shellcheck shell=sh
# Prints what keeps a rule in /etc/sudoers.d from working: `no-sudo`, `not-included`, or what
# visudo says against it.
# Arguments: RULE

if ! command -v visudo >/dev/null; then
    echo no-sudo
elif ! grep -Eq '^\s*[#@]includedir\s+"?/etc/sudoers\.d/?"?\s*$' /etc/sudoers; then
    echo not-included
elif ! said=$(printf '%s' "$1" | visudo -c -f - 2>&1); then
    printf 'visudo: %s\n' "$said"
fi
