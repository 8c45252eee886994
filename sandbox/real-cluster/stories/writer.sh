# shellcheck shell=bash disable=SC2154
# An application's client, and the record of what the application acknowledged to it. It runs outside
# any pod, so that the record survives drains and lost nodes. The story defines two functions:
#
#   write NUMBER    stores the number; succeeds only if the application acknowledged that
#   stored_on POD   prints the numbers that this replica holds, one a line
#
# It may set write_every, in seconds, if its client is costly to start.

acknowledged=$state/$(basename "$story").acknowledged
# The record as it stood at the last `checkpoint`.
due=$acknowledged.due

# Each line has the number and the time in microseconds.
# No number is tried twice, so a write that was lost cannot come back.
start_writer() {
  local number=0
  : >"$acknowledged"
  while kill -0 $$; do
    number=$((number + 1))
    if write $number; then echo "$number ${EPOCHREALTIME//[!0-9]/}" >>"$acknowledged"; fi
    sleep "${write_every:-0.02}"
  done >/dev/null 2>&1 &
}

count_acknowledged() { wc -l <"$acknowledged"; }
acknowledged_over() { (($(count_acknowledged) > $1)); }

# Waits for new writes first, because an application that takes none would lose none.
checkpoint() {
  await "$patience" acknowledged_over $(($(count_acknowledged) + 20))
  cut -d' ' -f1 "$acknowledged" | sort >"$due"
}

# In seconds, the longest gap between acknowledged writes after the first COUNT.
longest_pause() { # COUNT
  tail -n "+$1" "$acknowledged" | awk 'NR > 1 && $2 - last > most {most = $2 - last} {last = $2} END {printf "%.1f\n", most / 1e6}'
}

pause_in() { # COMMAND...
  local from
  checkpoint
  from=$(count_acknowledged)
  "$@" >&2 || return
  checkpoint
  longest_pause "$from"
}

count_lost() { # POD
  local stored
  stored=$(stored_on "$1") || return
  sort <<<"$stored" | comm -23 "$due" - | wc -l
}

# Replication may lag, so it waits.
none_lost() { # PODS...
  local pod
  checkpoint
  for pod in "$@"; do await "$patience" prints 0 count_lost "$pod"; done
  echo "All $(wc -l <"$due") acknowledged writes are on each of $*."
}
