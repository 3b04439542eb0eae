# shellcheck shell=sh
# The state is `auto`, `absent`, or the path that was chosen by hand.
# Arguments: VERB BACKUP BEFORE NAME

shown=$(update-alternatives --query "$4" 2>/dev/null) || shown=
case $1:$shown in
observe:) echo absent ;;
observe:*'Status: auto'*) echo auto ;;
observe:*) printf '%s\n' "$shown" | sed -n 's/^Value: //p' ;;
restore:) fail kept "$4 is no longer installed" ;;
restore:*)
    case $3 in
    /*) update-alternatives --set "$4" "$3" ;;
    *) update-alternatives --auto "$4" ;;
    esac
    ;;
esac
