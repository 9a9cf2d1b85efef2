package io.rackmedic.app;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.collector.run.Collector;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.simulator.SimulatedFault;
import io.rackmedic.simulator.SimulatedFleet;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * What happens to the demo's fleet in its first three minutes, and the settings that let it happen
 * so fast.
 */
final class DemoScenario {
  static final int NODES = 12;
  static final String PREFIX = "simulated";
  static final String CABLING_FILE = "fabric.txt";

  /**
   * Every wait is seconds where a real site's is minutes. The same few nodes break all day long,
   * which the usual limit is there to stop.
   */
  private static final String SETTINGS =
      """
      automation: auto
      overrides: [{nodes: simulated012, actions: [reset-gpu, reboot], automation: assist}]
      repairs: {perNodeHourly: 1000}
      treatments: {settle: 10s, soak: 10s, probation: 15s, reboots: true, mostOutShare: 25%%}
      ladders: {port: {gather: 8s}}
      incidents: {window: 20s}
      topology: {ibnetdiscover: %s}
      labels:
      """
          .formatted(CABLING_FILE);

  private static final int NODES_ON_A_SWITCH = 4;
  private static final int PORTS = 8;
  private static final int JOB = 4242;
  private static final Action.RunScript UPGRADE = new Action.RunScript("upgrade-firmware", 60);

  private DemoScenario() {}

  static String settings(int nodes) {
    int inARack = nodes <= 2 * NODES ? NODES_ON_A_SWITCH : nodes <= 10 * NODES ? 8 : 16;
    return SETTINGS
        + IntStream.range(0, Math.ceilDiv(nodes, inARack))
            .mapToObj(rack ->
                String.format(
                    Locale.ROOT,
                    "  - {nodes: '%s[%03d-%03d]', set: {rack: r%02d}}%n",
                    PREFIX,
                    rack * inARack + 1,
                    (rack + 1) * inARack,
                    rack + 1))
            .collect(joining());
  }

  /** As ibnetdiscover would print it: each few nodes share a leaf switch for each rail. */
  static String cabling(int nodes) {
    var text = new StringBuilder();
    for (int node = 0; node < nodes; node++) {
      for (int port = 0; port < PORTS; port++) {
        int group = node / NODES_ON_A_SWITCH;
        text.append(
            String.format(
                Locale.ROOT,
                "Ca\t1 \"H-%s\"%n[1]\t\"S-%x\"[%d]\t# lid 0 lmc 0 \"%s\"%n",
                SimulatedPorts.guid(SimulatedFleet.nameOf(PREFIX, node + 1), port).replace(":", ""),
                0x100 + group * PORTS + port,
                1 + node % NODES_ON_A_SWITCH,
                leafOf(node, port)));
      }
    }
    return text.toString();
  }

  private static String leafOf(int node, int port) {
    return "leaf-" + Integer.toString(10 + node / NODES_ON_A_SWITCH, Character.MAX_RADIX) + port;
  }

  static void play(SimulatedFleet fleet, Collector collector) {
    // No two cables are quite alike, and one is poor.
    for (int number = 1; number <= NODES; number++) {
      var random = new SplittableRandom(number);
      int node = number - 1;
      fleet.after(
          Duration.ZERO,
          number,
          host ->
              IntStream.range(0, PORTS)
                  .forEach(port -> {
                    host.tests().throttle("mlx5_" + port, random.nextDouble(0.94, 0.98));
                    host.tests()
                        .cable("mlx5_" + port, leafOf(node, port), 1 + node % NODES_ON_A_SWITCH);
                  }));
    }
    fleet.after(Duration.ZERO, 4, host -> host.tests().throttle("mlx5_5", 0.84));
    // Some nodes have their acceptance. One GPU is badly cooled, and two cables are swapped.
    fleet.after(
        Duration.ofSeconds(1),
        7,
        host -> host.tests().gpus().throttle(SimulatedGpus.address(5), 0.82));
    fleet.after(
        Duration.ofSeconds(1),
        6,
        host -> {
          host.tests().cable("mlx5_1", leafOf(5, 2), 2);
          host.tests().cable("mlx5_2", leafOf(5, 1), 2);
        });
    fleet.after(
        Duration.ofSeconds(15),
        1,
        _ ->
            collector.startTest(
                TestRequest.of(TestRequest.Kind.ACCEPTANCE, PREFIX + "[004-008,012]")
                    .against(
                        "gpu: {count: 8, nvlink: true}\nrdma: {activePorts: 8, rate: 400Gb/s}",
                        null)));

    // One node may not be repaired unasked, and so waits for the person who is watching.
    fleet.after(
        Duration.ofSeconds(35),
        NODES,
        host ->
            host.kernel()
                .log(
                    "NVRM: Xid (PCI:0000:58:00): 119, pid=4242, name=train, Timeout waiting for RPC"
                        + " from GSP"));

    fleet.injectFaults(
        List.of(1, 3, 9, 10, 11),
        List.of(
            SimulatedFault.UVM_NODES_DELETED,
            SimulatedFault.UVM_MADE_WITH_MINOR_1,
            SimulatedFault.GPU_NODE_DELETED,
            SimulatedFault.VERBS_NODE_DELETED));

    // A port flaps under a job. The node is drained, and is not touched until the job has ended.
    fleet.after(
        Duration.ofSeconds(1),
        2,
        host -> host.kernel().startProcess(JOB, "train.py", 1000, "/dev/nvidia0"));
    IntStream.of(6, 10, 14)
        .forEach(second -> {
          fleet.after(Duration.ofSeconds(second), 2, host -> host.ports().pullCable(3));
          fleet.after(Duration.ofSeconds(second + 2L), 2, host -> host.ports().bringUp(3));
        });
    fleet.after(Duration.ofSeconds(32), 2, host -> host.kernel().endProcess(JOB));

    // A GPU's memory has gone bad, which neither a reset nor a reboot can mend.
    fleet.after(
        Duration.ofSeconds(40),
        4,
        host -> {
          host.tests().gpus().fail(SimulatedGpus.address(2), "17 words of memory read back wrong");
          host.kernel()
              .log(
                  "NVRM: Xid (PCI:0000:38:00): 48, pid=4242, name=train, An uncorrectable double"
                      + " bit error (DBE) has been detected");
        });

    // Once the rest is over, a script is rolled out.
    IntStream.rangeClosed(1, NODES)
        .forEach(node ->
            fleet.after(
                Duration.ZERO,
                node,
                host -> {
                  host.files().put(UPGRADE.path(), "#!/bin/sh");
                  host.control()
                      .installAnswering(
                          UPGRADE.path(), _ -> "the simulated firmware is up to date");
                }));
    fleet.after(
        Duration.ofSeconds(110),
        1,
        _ ->
            collector.startRollout(
                new RolloutRequest(
                    PREFIX + "[005-008]",
                    UPGRADE.script(),
                    null,
                    true,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null)));

    // A leaf switch dies, and comes back.
    IntStream.rangeClosed(NODES_ON_A_SWITCH + 1, 2 * NODES_ON_A_SWITCH)
        .forEach(node -> {
          fleet.after(Duration.ofSeconds(55), node, host -> host.ports().pullCable(6));
          fleet.after(Duration.ofSeconds(90), node, host -> host.ports().bringUp(6));
        });
  }
}
