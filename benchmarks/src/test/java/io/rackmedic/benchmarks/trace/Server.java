package io.rackmedic.benchmarks.trace;

import io.rackmedic.agent.service.JobDaemon;
import io.rackmedic.agent.simulated.SimulatedBmc;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedSetup;

/** The simulated parts of one server. It has fewer GPUs and ports than a real one, to save time. */
record Server(SimulatedHost host, SimulatedBmc bmc, SimulatedSetup setup) {
  private static final int DEVICES = 4;

  /** Like the trace's fleet, it has RoCE ports and a kubelet. */
  static Server healthy(String name) {
    SimulatedHost host = SimulatedHost.of(name, DEVICES, DEVICES);
    host.system().install("/", "ext4", "/dev/nvme0n1p2");
    host.system().install("/data", "ext4", "/dev/nvme1n1");
    host.system().enable(JobDaemon.KUBELET);
    host.system().start(JobDaemon.KUBELET);
    return new Server(host, SimulatedBmc.install(host), new SimulatedSetup(host).useRoce(DEVICES));
  }
}
