#!/usr/bin/env bash
# Builds both images from the Containerfile, with no daemon and no registry.
#
#   build-images.sh CACHE DIST ARCHIVE
#
# DIST holds the tarballs from bin/package. ARCHIVE becomes an archive of localhost/rackmedic-agent:test,
# localhost/rackmedic-collector:test and localhost/busybox:test. A minimal Debian 12 stands in for
# debian:12-slim. It is made once, and kept in CACHE.
#
# Needs root, and: buildah debootstrap busybox-static
set -euo pipefail
[ $# -eq 3 ] || { echo "usage: $0 CACHE DIST ARCHIVE" >&2; exit 2; }
base=$1/debian-12.tar
checkout=$(realpath "$(dirname "$0")/../../../..")
mkdir -p "$1"
work=$(mktemp -d "$(realpath "$1")/images.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT

if [ ! -f "$base" ]; then
  # The mirror that apt uses. With none, debootstrap has a default.
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p)
  unshare --mount debootstrap --variant=minbase bookworm "$work/base" ${mirror:+"$mirror"} > "$work/debootstrap.log" ||
    { tail "$work/debootstrap.log" >&2; exit 1; }
  rm -rf "$work"/base/{dev/*,var/cache/apt,var/lib/apt/lists,usr/share/{doc,info,locale,man}}
  tar -C "$work/base" -cf "$work/base.tar" .
  mv "$work/base.tar" "$base"
fi

buildah() { unshare --net buildah --root "$work/store" --runroot "$work/run" --storage-driver vfs "$@"; }

# from_scratch IMAGE FOLDER_OR_TAR COMMAND
from_scratch() {
  local container
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$2" /
  buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin --cmd "$3" "$container"
  buildah commit --quiet --rm "$container" "$1"
}

from_scratch docker.io/library/debian:12-slim "$base" bash
install -D /bin/busybox "$work/busybox/bin/busybox"
for program in sh sleep date; do ln -s busybox "$work/busybox/bin/$program"; done
from_scratch localhost/busybox:test "$work/busybox" 'sleep inf'
for role in agent collector; do
  buildah build --quiet --isolation chroot --pull-never --file "$checkout/deploy/container/Containerfile" \
    --target "$role" --tag "localhost/rackmedic-$role:test" "$2"
done

# One archive, not compressed: an emulated processor then reads the base once, and inflates nothing.
mkdir "$work/all"
for image in localhost/{busybox,rackmedic-agent,rackmedic-collector}:test; do
  buildah push --quiet "$image" "docker-archive:$work/one.tar:$image"
  tar -C "$work/all" -xf "$work/one.tar"
  sed 's/^\[//; s/]$/\n/' "$work/all/manifest.json" >> "$work/entries"
  rm "$work/one.tar"
done
echo "[$(grep . "$work/entries" | paste -sd ,)]" > "$work/all/manifest.json"
(cd "$work/all" && tar -cf - -- *.json *.tar) > "$3"
