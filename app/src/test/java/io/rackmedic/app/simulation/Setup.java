package io.rackmedic.app.simulation;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A simulated site's choices. Waits are shorter than the defaults, in about the same proportions.
 *
 * @param reboots whether they need no approval
 * @param tight whether the fleet's rate of repairs is so limited that the limit is reached
 * @param returnToService Slurm's setting of that name
 * @param endsJobs whether a drain has a deadline, and a job on a lost GPU is requeued
 * @param testsUnderLoad whether idle nodes are tested, and operators run acceptances
 * @param rollouts whether operators run rollouts, and drain nodes by hand
 */
record Setup(
    SchedulerKind scheduler,
    boolean reboots,
    boolean tight,
    int returnToService,
    PowerCycles powerCycles,
    boolean endsJobs,
    boolean testsUnderLoad,
    boolean rollouts) {
  /** Whether the nodes' BMCs are in the settings, and whether a power cycle needs approval. */
  enum PowerCycles {
    OFF,
    APPROVED,
    UNATTENDED
  }

  /** What places the jobs. */
  enum SchedulerKind {
    NONE,
    SLURM,
    KUBERNETES
  }

  static final List<String> NODES =
      IntStream.rangeClosed(1, 9).mapToObj(number -> "n" + number).toList();
  static final List<String> ON_FIRST_SWITCH = NODES.subList(0, 5);
  static final String ASSISTED = "n1";

  /** The host's checks have their first look at it. */
  static final String UPGRADED = "n4";

  /** Its agent forgets everything at a boot. */
  static final String DISKLESS = "n5";

  static final String CONTAINED = "n6";
  static final String OBSERVED = "n7";

  /** Its agent forbids {@code reset-port}, {@code reboot} and {@code power-cycle}. */
  static final String RESTRICTED = "n8";

  /** The scheduler does not know it. */
  static final String UNSCHEDULED = "n9";

  static final List<String> SCHEDULED =
      NODES.stream().filter(node -> !node.equals(UNSCHEDULED)).toList();

  private static final String BMCS =
      "[{nodes: 'n[1-9]', protocol: ipmi, address: '{node}-bmc', user: ops, passwordFile:"
          + " bmc.txt}]";

  static final int MAX_OUT = 4;
  static final int IDLE_TESTS = 2;
  static final int MAX_FAILURES = 2;
  static final int MAX_DISRUPTIONS_PER_NODE = 3;
  static final Duration BACKOFF = Duration.ofSeconds(20);
  static final Duration DRAIN_DEADLINE = Duration.ofSeconds(90);
  static final Duration GRACE = Duration.ofSeconds(90);
  static final Duration HEARTBEAT = Duration.ofSeconds(30);

  Setup(SchedulerKind scheduler, boolean reboots, boolean tight, int returnToService) {
    this(scheduler, reboots, tight, returnToService, PowerCycles.OFF, false, false, false);
  }

  /**
   * A third of the seeds have power control, and all of them with {@code -Dbmcs=true}. A quarter
   * end jobs, and all with {@code -DendsJobs=true}. A sixth test under load, and all with {@code
   * -DtestsUnderLoad=true}. A sixth have rollouts, and all with {@code -Drollouts=true}.
   */
  static Setup random(RandomGenerator random, RandomGenerator ofPower, RandomGenerator ofJobs) {
    int power = ofPower.nextInt(Boolean.getBoolean("bmcs") ? 3 : 9);
    int draw = random.nextInt(8);
    return new Setup(
        draw == 0 ? SchedulerKind.NONE : draw <= 2 ? SchedulerKind.KUBERNETES : SchedulerKind.SLURM,
        random.nextBoolean(),
        random.nextInt(8) == 0,
        random.nextInt(3),
        power == 0 ? PowerCycles.APPROVED : power <= 2 ? PowerCycles.UNATTENDED : PowerCycles.OFF,
        Boolean.getBoolean("endsJobs") || ofJobs.nextInt(4) == 0,
        Boolean.getBoolean("testsUnderLoad") || ofJobs.nextInt(6) == 0,
        Boolean.getBoolean("rollouts") || ofJobs.nextInt(6) == 0);
  }

  boolean hasBmcs() {
    return powerCycles != PowerCycles.OFF;
  }

  int fleetPerMinute() {
    return tight ? 2 : 100;
  }

  int fleetHourly() {
    return tight ? 8 : 100;
  }

  String collectorSettings() {
    return """
    automation: auto
    overrides:
      - {nodes: %s, automation: assist}
      - {nodes: %s, automation: contain}
      - {nodes: %s, automation: observe}
    repairs: {maxFailures: %d, backoff: %ds, fleetPerMinute: %d}
    treatments: {settle: 1m, soak: 10s, probation: 30s, perNodeDaily: %d, fleetHourly: %d,
      mostOut: %d, mostOutShare: 50%%, reboots: %b, powerCycles: %b}
    flapping: {halfLife: 5m}
    offending: {halfLife: 20m}
    away: 3m
    topology: {ibnetdiscover: fabric.txt}
    bmcs: %s
    jobs: %s
    tests: %s
    """
        .formatted(
            ASSISTED,
            CONTAINED,
            OBSERVED,
            MAX_FAILURES,
            BACKOFF.toSeconds(),
            fleetPerMinute(),
            MAX_DISRUPTIONS_PER_NODE,
            fleetHourly(),
            MAX_OUT,
            reboots,
            powerCycles == PowerCycles.UNATTENDED,
            hasBmcs() ? BMCS : "[]",
            endsJobs
                ? "{requeueOnLostGpu: true, drainDeadline: " + DRAIN_DEADLINE.toSeconds() + "s}"
                : "{notes: true}",
            testsUnderLoad
                ? "{idle: {every: 8m, atOnce: " + IDLE_TESTS + ", run: [burn, link]}}"
                : "{leastShare: 80%}");
  }

  /** As {@code ibnetdiscover} prints it. Only each node's first port is in it. */
  static String fabric() {
    return NODES.stream()
        .map(node ->
            "Ca 1 \"H-%s\"\n[1] \"S-%d\"[%s] # \"leaf%2$d\"\n"
                .formatted(
                    SimulatedPorts.guid(node, 0).replace(":", ""),
                    ON_FIRST_SWITCH.contains(node) ? 1 : 2,
                    node.substring(1)))
        .collect(joining());
  }

  /** The agent counts its interval and its deadline in ticks, and each tick is a step here. */
  static AgentConfig agentConfig(String node) {
    AgentConfig usual = AgentConfig.DEFAULT;
    var allowed = EnumSet.allOf(ActionType.class);
    if (node.equals(RESTRICTED)) {
      allowed.removeAll(List.of(ActionType.RESET_PORT, ActionType.REBOOT, ActionType.POWER_CYCLE));
    }
    return new AgentConfig(
        allowed,
        usual.rules().withGrace(GRACE),
        Poller.TICK.multipliedBy(3),
        Poller.TICK.multipliedBy(4),
        usual.handsOff(),
        usual.probes(),
        usual.testNetworks(),
        true,
        Set.of(FindingKind.GPU_LOST));
  }
}
