# The chart's values for cluster.sh. Emulation is slow, so deadlines are longer and waits shorter than by default.
image: {registry: localhost, tag: test, pullPolicy: Never}
agent:
  nodeSelector: {rdma: "true"}
  settings:
    grace: 0s
    # On a busy machine one flap can last for seconds, and must not count as a port that is down.
    debounce: 10s
    deadline: 60s
    survey: {programs: [], python: []}
collector:
  # Vert.x logs a stack trace for each second in which it is slow, which makes it slower still.
  javaOptions: >-
    -XX:TieredStopAtLevel=1 -XX:-UseG1GC -XX:+UseSerialGC -XX:-UseStringDeduplication -Xms256m
    -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:MaxJavaStackTraceDepth=3
  settings:
    automation: auto
    kubernetes: {evict: true}
    silence: 120s
    schedulerPoll: 5s
    treatments: {settle: 2m, soak: 10s, probation: 5s}
    ladders: {port: {gather: 1s}}
    tests: {leastShare: 0.01%}
