#!/usr/bin/env bash
# Runs a rule's script, and reports its death by a signal, which the script cannot do itself.
# Usage: launch.sh SCRIPT PYTHON LOG, with the job's order on standard input.
script=$1 python=$2 log=$3
here=${0%/*}
order=$(cat)

# In a checkout, run that checkout's package, whichever one is installed.
if [ -d "$here/../../src/eigenflow" ]; then
  export PYTHONPATH="$here/../../src${PYTHONPATH:+:$PYTHONPATH}"
fi
# Snakemake gives the job's threads to BLAS this way, but polars reads a variable of its own.
export POLARS_MAX_THREADS=${OMP_NUM_THREADS:-1}

# -P keeps the script's folder off the import path, where its neighbours would hide libraries.
if [ -S "${EIGENFLOW_STANDBY:-}" ]; then
  "$python" -P -S "$here/hand_over.py" "$EIGENFLOW_STANDBY" "$script" "$log" <<<"$order"
else
  "$python" -P "$script" "$log" <<<"$order"
fi
status=$?
if [ "$status" -gt 128 ]; then
  "$python" -P "$here/killed.py" "$log" "$((status - 128))" <<<"$order"
fi
exit "$status"
