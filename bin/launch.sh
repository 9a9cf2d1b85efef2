# shellcheck shell=bash
# Starts the JVM with the options that suit the command. A checkout and the packages share this.

# launch JAVA JAR LIBRARIES CACHE ARGUMENT...: CACHE is a folder for class archives, or empty.
launch() {
  local java=$1 jar=$2 libraries=$3 cache=$4 flags extra
  shift 4
  # The JVM's own warnings would otherwise go to standard output, in the midst of JSON.
  flags=(--enable-native-access=ALL-UNNAMED -Xlog:disable -Xlog:all=error:stderr -XX:-UsePerfData
    -XX:+ExitOnOutOfMemoryError "-Drackmedic.command=$0")
  case ${1:-} in
    agent)
      # Small, however large the node: its memory and cores are the jobs'.
      export MALLOC_ARENA_MAX=1
      flags+=(-XX:+UseSerialGC -Xms8m -Xmx64m -XX:TieredStopAtLevel=1 -XX:+UseCompactObjectHeaders)
      jar=$(printf '%s\n' "$libraries"/rackmedic-agent-*.jar | tail -n 1)
      ;;
    collector)
      # G1 clears old garbage while heartbeats are answered. It fills whatever heap it may have, so that
      # is a quarter of the memory but 1 GiB at most, unless -Xmx is given.
      flags+=(-XX:+UseG1GC -Xms32m -XX:ErgoHeapSizeLimit=1g -XX:MaxGCPauseMillis=50 -XX:+UseStringDeduplication)
      ;;
    simulate) flags+=(-XX:+UseG1GC -Xms32m -XX:+UseStringDeduplication) ;;
    triage) flags+=(-XX:+UseSerialGC -Xmn16m -Xmx256m) ;;
    replay) flags+=(-XX:+UseSerialGC -Xms256m -XX:ErgoHeapSizeLimit=1g) ;;
    demo) flags+=(-XX:+UseSerialGC -Xms32m -XX:TieredStopAtLevel=1) ;;
    *)
      flags+=(-XX:+UseSerialGC -Xmx512m -XX:TieredStopAtLevel=1)
      # A short command is mostly start-up, which an archive of its classes cuts to a third.
      if [[ ${1:-} =~ ^(check|status)$ && -w $cache ]]; then
        flags+=(-XX:+AutoCreateSharedArchive "-XX:SharedArchiveFile=$cache/$1.jsa" "-Xlog:cds*=off:stderr")
      fi
      ;;
  esac
  [ ! -d "$libraries/native" ] || flags+=("-Djava.library.path=$libraries/native" "-Dorg.sqlite.lib.path=$libraries/native")
  # Not a here-string, for which bash before 5.1 needs room in /tmp.
  set -f
  # shellcheck disable=SC2206 # It is split into words, over all its lines.
  extra=(${RACKMEDIC_JAVA_OPTIONS:-})
  set +f
  exec "$java" "${flags[@]}" ${extra[@]+"${extra[@]}"} -jar "$jar" "$@"
}
