# shellcheck shell=bash
# Prints NAME=VALUE for the programs in $1, the Python packages in $2 and the Slurm node $3.
# An empty value is something that is not installed. What cannot be found out is not printed.
set -f
for program in $1; do
  if type -P -- "$program" > /dev/null; then
    version=$("$program" --version 2>&1 | grep -oEm1 '[0-9]+(\.[0-9]+)+' | head -n 1)
    echo "programs.$program=${version:-installed}"
  else
    echo "programs.$program="
  fi
done

read -r -a packages <<< "$2"
if type -P python3 > /dev/null; then
  # From the packages' records: importing one can take many seconds, and start the GPUs.
  python3 -B -c '
import importlib.metadata as installed, sys
for name in sys.argv[1:]:
    version = ""
    for spelling in (name, name.replace("-", "_"), name.replace("-", ".")):
        try:
            version = installed.version(spelling)
        except installed.PackageNotFoundError:
            pass
    print("python.%s=%s" % (name, version))
' "${packages[@]}"
else
  for package in "${packages[@]}"; do echo "python.$package="; done
fi

if type -P sinfo > /dev/null && partitions=$(timeout 15 sinfo --all --noheader --Node --nodes="$3" --format=%R); then
  echo "scheduler.partitions=$(sort -u <<< "$partitions" | paste -sd,)"
fi
exit 0
