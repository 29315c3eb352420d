#!/usr/bin/env bash
# How often `ksweep compare` calls an unchanged kernel changed, and how often it catches a real
# slowdown. Every campaign is its own process, and is compared with one other campaign.
#
# Usage: benchmarks/compare.sh KSWEEP DEVICE [FOLDER]
#   KSWEEP  the program, in a build folder that has the tests' spin plugin
#   DEVICE  cuda:N or cpu
#   FOLDER  keeps the runs' databases; runs that are there already are not repeated
# Environment: PAIRS of runs (25), SLOWDOWN (1.03; on the CPU 1.25), the SPIN_DIR of spin.so.
# Exits with 1 if over 1% are false alarms or under 95% of the slowdowns are caught (90% at 30 us).
set -euo pipefail
shopt -s inherit_errexit

if (($# < 2 || $# > 3)); then
  sed -n '5,10s/^# //p' "$0" >&2
  exit 2
fi
ksweep=$1
device=$2
pairs=${PAIRS:-25}
slowdown=${SLOWDOWN:-$([[ $device == cpu ]] && echo 1.25 || echo 1.03)}
spin_dir=${SPIN_DIR:-$(dirname "$ksweep")/../tests/plugins/gpu}
if ! [[ $pairs =~ ^[1-9][0-9]*$ ]] || ((pairs < 2)); then
  echo "PAIRS must be a whole number of at least 2" >&2
  exit 2
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
folder=${3:-$scratch/runs}
mkdir -p "$folder"

write_experiment() {
  local variants='["reduction", "tuned"]' terms='[2e7, 1e8, 1e9]' lengths='["2^21", "2^23"]'
  local measure='' stretched='["async", "memory", "arithmetic"]'
  if [[ $device == cpu ]]; then
    # A busy CPU never reaches the precision, and would spend seconds on each trial.
    measure='measure = { max_time = "50ms" }'
    stretched='["cpu"]'
    variants='["scalar", "simd"]' terms='[1e5, 3e5, 1e6]' lengths='["2^15", "2^17", "2^19"]'
  fi
  cat <<END
name = "unchanged"
$measure

[[sweep]]
kernel = "spin"
variants = $stretched
params = { us = [30, 100, 1000] }

[[sweep]]
kernel = "pi"
variants = $variants
threads = 1
params = { n = $terms }

[[sweep]]
kernel = "vector_add"
block = ["128", "16x16", "8x8x8"]
threads = 1
params = { n = $lengths }
END
}

# measure NAME FACTOR
measure() {
  [[ -e $folder/$1.db ]] && return
  SPIN_FACTOR=$2 "$ksweep" run "$scratch/unchanged.toml" --device "$device" --tag "run=$1" \
    --plugin-dir "$spin_dir" --db "$scratch/$1.db" --quiet >/dev/null
  mv "$scratch/$1.db" "$folder"
}

# verdicts DATABASE OLD NEW [OPTION...]: a line of JSON for each comparison.
verdicts() {
  "$ksweep" compare --format json --db "$@" 2>"$scratch/errors" || {
    cat "$scratch/errors" >&2
    return 2
  }
}

# One setting at a time gets the narrowest intervals, since no other comparison is allowed for.
verdicts_one_by_one() {
  local options
  while read -ra options; do
    verdicts "$@" --kernel "${options[@]}"
  done <"$scratch/settings"
}

# judge OLD NEW KIND
judge() {
  local both=$scratch/$1-$2.db
  "$ksweep" merge "$folder/$1.db" "$folder/$2.db" --db "$both" >/dev/null
  verdicts "$both" "run=$1" "run=$2" >>"$scratch/$3.campaign"
  verdicts "$scratch/all.db" "run=$1" "run=$2" >>"$scratch/$3.history"
  if [[ $3 == unchanged ]]; then
    verdicts_one_by_one "$both" "run=$1" "run=$2"
  else
    verdicts "$both" "run=$1" "run=$2" --kernel spin
  fi >>"$scratch/$3.alone"
}

# count FILE VERDICTS
count() { grep -cE "\"verdict\":\"($2)\"" "$1" || true; }

# share PART WHOLE
share() {
  local tenths=$(((1000 * $1 + $2 / 2) / $2))
  printf '%d of %d (%d.%d%%)' "$1" "$2" $((tenths / 10)) $((tenths % 10))
}

# summarize CASE TITLE
summarize() {
  local unchanged=$scratch/unchanged.$1 slowed=$scratch/slowed.$1 all alarms caught variant us
  all=$(count "$unchanged" '[a-z ]+')
  alarms=$(count "$unchanged" 'slower|faster|now fails')
  echo "$2"
  echo "  unchanged, called changed:    $(share "$alarms" "$all")"
  echo "  unchanged, called too noisy:  $(share "$(count "$unchanged" 'too noisy')" "$all")"
  if ((100 * alarms > all)); then status=1; fi
  for variant in $(query --format csv "SELECT DISTINCT variant FROM results WHERE kernel = 'spin'" | tail -n +2); do
    for us in 30 100 1000; do
      grep "\"variant\":\"$variant\"" "$slowed" | grep -E 'us\\":'"$us"'(\.0)?}' >"$scratch/some"
      all=$(count "$scratch/some" '[a-z ]+')
      caught=$(count "$scratch/some" slower)
      printf '  %-10s %4d us times %s, caught: %s\n' "$variant" "$us" "$slowdown" "$(share "$caught" "$all")"
      if ((100 * caught < (us < 100 ? 90 : 95) * all)); then status=1; fi
    done
  done
}

query() { "$ksweep" query --db "$scratch/all.db" "$@"; }

write_experiment >"$scratch/unchanged.toml"
for ((i = 0; i < pairs; ++i)); do
  measure "base$i" 1
  measure "slow$i" "$slowdown"
done
"$ksweep" merge "$folder"/*.db --db "$scratch/all.db" >/dev/null
query --format csv "
  SELECT DISTINCT kernel || ' --variant ' || variant || ' --set ' || p.key || '=' || p.value ||
    coalesce(' --block ' || block_asked, '') AS options
  FROM results, json_each(params) p WHERE p.key IN ('n', 'us')" | tail -n +2 >"$scratch/settings"

for ((i = 0; i < pairs; ++i)); do
  judge "base$i" "slow$i" slowed
  if ((i > 0)); then
    judge "base$((i - 1))" "base$i" unchanged
    judge "base$i" "slow$((i - 1))" slowed
  fi
done

query "SELECT DISTINCT device_name, driver FROM results"
echo
query "
  SELECT kernel, variant, params, block_asked AS block, timer, median(samples) AS samples,
    1000 * median(median_ms) AS median_us,
    round(100 * (max(median_ms) / min(median_ms) - 1), 2) AS range_of_runs_percent
  FROM results WHERE tags LIKE '%base%' GROUP BY series_id ORDER BY kernel, variant, median_us"
echo
query "
  SELECT variant, params, round(median(iif(tags LIKE '%slow%', median_ms, NULL)) /
    median(iif(tags LIKE '%base%', median_ms, NULL)), 4) AS real_slowdown
  FROM results WHERE kernel = 'spin' GROUP BY series_id ORDER BY variant, real_slowdown"
echo
status=0
summarize campaign "Whole campaigns, with only the two in the database"
summarize history "Whole campaigns, with all the earlier runs in the database"
summarize alone "One setting at a time, with only the two in the database"
exit "$status"
