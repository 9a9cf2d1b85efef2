# shellcheck shell=sh
# shellcheck disable=SC2154 # bin/package sets role and units.
# What the .deb and the .rpm do around their files. They never run "systemctl daemon-reload",
# which takes GPUs away from running containers.

was_running=/run/rackmedic-$role.upgrading

# The agent first finishes a disruptive repair, on the files that it began with.
before_install() {
  if [ -d /run/systemd/system ] && systemctl --quiet is-active "rackmedic-$role"; then
    touch "$was_running"
    systemctl stop "rackmedic-$role"
  fi
}

# The collector's command has all that the agent's has, so it wins where both are installed.
after_install() {
  priority=10
  if [ "$role" = collector ]; then
    priority=20
    getent passwd rackmedic > /dev/null ||
      useradd --system --user-group --no-create-home --home-dir /var/lib/rackmedic/collector --shell /usr/sbin/nologin rackmedic
  fi
  update-alternatives --install /usr/bin/rackmedic rackmedic "/opt/rackmedic-$role/bin/rackmedic" "$priority"
  if [ -e "$was_running" ]; then
    rm "$was_running"
    systemctl start "rackmedic-$role"
  fi
}

before_removal() {
  for unit in $units; do
    [ ! -d /run/systemd/system ] || systemctl stop "$unit"
    systemctl --quiet --no-reload disable "$unit" 2> /dev/null || true
  done
  update-alternatives --remove rackmedic "/opt/rackmedic-$role/bin/rackmedic"
}
