# shellcheck shell=bash
# Starts the JVM with the flags that suit the command. A checkout and the packages share this.

# launch JAVA JAR LIBRARIES CACHE ARGUMENT...: CACHE is a folder for class archives, or empty.
launch() {
  local java=$1 jar=$2 libraries=$3 cache=$4 flags extra
  shift 4
  # The JVM's own warnings would otherwise go to standard output, in the midst of JSON.
  flags=(--enable-native-access=ALL-UNNAMED -Xlog:disable -Xlog:all=error:stderr -XX:-UsePerfData
    -XX:+ExitOnOutOfMemoryError "-Drackmedic.command=$0")
  # HeapKeeper asks for the full collections, and each one gives back what it frees.
  flags+=(-XX:+UseSerialGC -XX:MinHeapFreeRatio=10 -XX:MaxHeapFreeRatio=20 -XX:-ShrinkHeapInSteps -XX:MarkSweepDeadRatio=0)
  case ${1:-} in
    agent)
      # Small and steady, however large the node: its memory and cores are the jobs'.
      export MALLOC_ARENA_MAX=1
      flags+=(-Xms8m -Xmx64m -Xmn1m -Xss512k -XX:+UseCompactObjectHeaders -XX:StringTableSize=4096 -XX:TrimNativeHeapInterval=60000
        -XX:TieredStopAtLevel=1 -XX:CICompilerCount=1 -XX:+UnlockDiagnosticVMOptions -XX:AsyncDeflationInterval=0)
      # Otherwise compiled code grows for hours.
      flags+=(-XX:C1MaxInlineSize=6 -XX:C1InlineStackLimit=0 -XX:ReservedCodeCacheSize=8m
        -Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1)
      # A fault has new code compiled, which would set off a full collection just then.
      flags+=(-XX:SweeperThreshold=100)
      # Most of its memory is classes, so these load fewer. It trusts no public authority.
      flags+=(-Xshare:off --limit-modules "$AGENT_MODULES"
        -Djdk.reflect.useNativeAccessorOnly=true -Djavax.net.ssl.trustStore=NONE -Dio.netty.allocator.type=unpooled
        -Dio.netty.jfr.enabled=false -Dio.netty.leakDetection.level=disabled)
      jar=$(printf '%s\n' "$libraries"/rackmedic-agent-*.jar | tail -n 1)
      ;;
    collector | simulate)
      flags+=(-Xms32m -XX:+UseCompactObjectHeaders -Djdk.tls.server.disableExtensions=compress_certificate)
      # While a fleet connects, the optimising compiler would otherwise take a third of the CPU.
      flags+=(-XX:FreqInlineSize=100 -XX:InlineSmallCode=1000 -XX:MaxInlineLevel=8
        -XX:Tier4InvocationThreshold=15000 -XX:Tier4MinInvocationThreshold=11000 -XX:Tier4CompileThreshold=30000)
      # A scrape visits every node's memory for each metric.
      if grep -qsv '\[never]' /sys/kernel/mm/transparent_hugepage/enabled; then flags+=(-XX:+UseTransparentHugePages); fi
      [ "$1" = simulate ] || flags+=(-XX:MaxNewSize=128m)
      ;;
    triage) flags+=(-Xms32m -Xmx64m) ;;
    demo) flags+=(-Xms32m -XX:TieredStopAtLevel=1) ;;
    *)
      flags+=(-Xms32m -Xmx512m -XX:TieredStopAtLevel=1)
      # A short command is mostly start-up, which an archive of its classes cuts to a third.
      if [[ ${1:-} =~ ^(check|status)$ && -w $cache ]]; then
        flags+=(-XX:+AutoCreateSharedArchive "-XX:SharedArchiveFile=$cache/$1.jsa" "-Xlog:cds*=off:stderr")
      fi
      ;;
  esac
  [ ! -d "$libraries/native" ] || flags+=("-Djava.library.path=$libraries/native" "-Dorg.sqlite.lib.path=$libraries/native")
  read -r -a extra <<< "${RACKMEDIC_JAVA_OPTIONS:-}"
  exec "$java" "${flags[@]}" ${extra[@]+"${extra[@]}"} -jar "$jar" "$@"
}

AGENT_MODULES=java.base,java.logging,java.naming,java.net.http,java.sql,jdk.unsupported
