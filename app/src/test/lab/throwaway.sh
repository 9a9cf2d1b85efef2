#!/usr/bin/env bash
# throwaway.sh FOLDER: holds a mount namespace in which this machine has no Java, and whatever is
# installed goes to FOLDER. Enter it with "nsenter --mount --target PID".
set -euo pipefail
if [ "${2:-}" != inside ]; then exec unshare --mount --propagation private "$0" "$1" inside; fi
for top in etc opt usr var; do
  mkdir -p "$1/$top" "$1/$top.work"
  mount -t overlay -o "lowerdir=/$top,upperdir=$1/$top,workdir=$1/$top.work" overlay "/$top"
done
# Without /run/systemd, nothing reaches the machine's own systemd.
mount -t tmpfs -o noexec tmpfs /run
[ ! -d /usr/lib/jvm ] || mount -t tmpfs tmpfs /usr/lib/jvm
rm -rf /etc/rackmedic /var/lib/rackmedic
echo ready
exec sleep infinity
