# shellcheck shell=bash
# Shared by the scripts in bin/. They set ROOT to the checkout before they source this.

say() { printf '%s\n' "$*" >&2; }

# is_jdk FOLDER: whether it holds a JDK of release 25 or later.
is_jdk() {
  local line
  [ -x "$1/bin/javac" ] && [ -r "$1/release" ] || return 1
  while IFS= read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]]; then
      ((BASH_REMATCH[1] >= 25))
      return
    fi
  done < "$1/release"
  return 1
}

# Sets JAVA_HOME to a JDK 25, whichever JDK is the default.
find_jdk() {
  local candidate on_path
  on_path=$(command -v javac || true)
  [ -z "$on_path" ] || on_path=$(readlink -f "$on_path")
  for candidate in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/*25* /usr/lib/jvm/* /usr/java/* \
    /opt/java/* /opt/*jdk* "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
    if [ -n "$candidate" ] && is_jdk "$candidate"; then
      export JAVA_HOME=$candidate
      return
    fi
  done
  say "Rackmedic needs a JDK 25, and none was found. Install one (openjdk-25-jdk on Debian 13 and"
  say "Ubuntu, java-25-openjdk-devel on RHEL, or Temurin 25), or point JAVA_HOME at it."
  exit 69
}

maven() {
  if ! command -v mvn > /dev/null; then
    say "Building Rackmedic needs Maven 3.8 or later. Install the package 'maven'."
    exit 69
  fi
  (cd "$ROOT" && mvn --batch-mode --no-transfer-progress "$@")
}

# build_test_classes MODULE: builds, goes to that module's folder, and sets test_classpath.
build_test_classes() {
  find_jdk
  maven --quiet -DskipTests package dependency:build-classpath -Dmdep.outputFile=target/test.classpath
  cd "$ROOT/$1" || exit
  test_classpath=target/test-classes:target/classes:$(< target/test.classpath)
}

# benchmark CLASS [ARGUMENT...]: runs one benchmark, with a folder on the checkout's disk.
benchmark() {
  build_test_classes benchmarks
  work=$(mktemp -d "$PWD/target/benchmark.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  "$JAVA_HOME/bin/java" --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -cp "$test_classpath" \
    "io.rackmedic.benchmarks.$1" "$work" "${@:2}"
}
