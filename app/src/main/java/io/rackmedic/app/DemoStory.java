package io.rackmedic.app;

import io.rackmedic.simulator.Mishap;
import io.rackmedic.simulator.SimulatedFleet;
import io.rackmedic.simulator.SimulatedGpus;
import io.rackmedic.simulator.SimulatedPorts;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * What happens to the demo's fleet in its first two minutes, and the settings that let it happen so
 * fast.
 */
final class DemoStory {
  static final int NODES = 12;
  static final String PREFIX = "simulated";
  static final String CABLING_FILE = "fabric.txt";

  /**
   * Every wait is seconds where a real site's is minutes. The same few nodes break all day long,
   * which the usual limit is there to stop.
   */
  static final String SETTINGS =
      """
      automation: auto
      repairs: {perNodeHourly: 1000}
      treatments: {settle: 10s, soak: 10s, probation: 15s, reboots: true, mostOutShare: 25%%}
      ladders: {port: {gather: 8s}}
      incidents: {window: 20s}
      topology: {ibnetdiscover: %s}
      labels:
        - {nodes: "simulated[001-004]", set: {rack: a}}
        - {nodes: "simulated[005-008]", set: {rack: b}}
        - {nodes: "simulated[009-012]", set: {rack: c}}
      """
          .formatted(CABLING_FILE);

  private static final int NODES_IN_A_RACK = 4;
  private static final int PORTS = 8;
  private static final int JOB = 4242;

  private DemoStory() {}

  /** As ibnetdiscover would print it: in each rack, a leaf switch for each rail. */
  static String cabling() {
    var text = new StringBuilder();
    for (int node = 0; node < NODES; node++) {
      for (int port = 0; port < PORTS; port++) {
        int rack = node / NODES_IN_A_RACK;
        text.append(
            String.format(
                Locale.ROOT,
                "Ca\t1 \"H-%s\"%n[1]\t\"S-%x\"[%d]\t# lid 0 lmc 0 \"leaf-%c%d\"%n",
                SimulatedPorts.guid(SimulatedFleet.nameOf(PREFIX, node + 1), port).replace(":", ""),
                0x100 + rack * PORTS + port,
                1 + node % NODES_IN_A_RACK,
                'a' + rack,
                port));
      }
    }
    return text.toString();
  }

  static void play(SimulatedFleet fleet) {
    fleet.makeTrouble(
        List.of(1, 3, 9, 10, 11),
        List.of(
            Mishap.UVM_NODES_DELETED,
            Mishap.UVM_MADE_WITH_MINOR_1,
            Mishap.GPU_NODE_DELETED,
            Mishap.VERBS_NODE_DELETED));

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
          host.tests().failGpu(SimulatedGpus.address(2), "17 words of memory read back wrong");
          host.kernel()
              .log(
                  "NVRM: Xid (PCI:0000:38:00): 48, pid=4242, name=train, An uncorrectable double"
                      + " bit error (DBE) has been detected");
        });

    // A leaf switch dies, and comes back.
    IntStream.rangeClosed(NODES_IN_A_RACK + 1, 2 * NODES_IN_A_RACK)
        .forEach(node -> {
          fleet.after(Duration.ofSeconds(55), node, host -> host.ports().pullCable(6));
          fleet.after(Duration.ofSeconds(90), node, host -> host.ports().bringUp(6));
        });
  }
}
