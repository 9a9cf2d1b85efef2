package io.rackmedic.simulator;

import io.rackmedic.agent.simulated.SimulatedHost;
import java.util.function.Consumer;

/** What the simulator can do to a node on request. Some the agent repairs; others pass. */
public enum SimulatedFault {
  UVM_NODES_DELETED(host -> host.gpus().removeUvmNodes(), _ -> {}),
  CABLE_PULLED(host -> host.ports().pullCable(3), host -> host.ports().bringUp(3)),
  UVM_MADE_WITH_MINOR_1(
      host -> host.kernel().makeNode("/dev/nvidia-uvm", host.gpus().uvmMajor(), 1), _ -> {}),
  GPU_NEEDS_RESET(
      host ->
          host.kernel()
              .log(
                  "NVRM: Xid (PCI:0000:38:00): 119, pid=4242, name=train, Timeout waiting for RPC"
                      + " from GSP"),
      host ->
          host.kernel()
              .log(
                  "NVRM: Xid (PCI:0000:38:00): 154, GPU recovery action changed from 0x1 (GPU Reset"
                      + " Required) to 0x0 (None)")),
  GPU_NODE_DELETED(host -> host.files().remove("/dev/nvidia5"), _ -> {}),
  SUBNET_MANAGER_LOST(
      host -> host.ports().setState(6, "2: INIT", "5: LinkUp", "400 Gb/sec (4X NDR)"),
      host -> host.ports().bringUp(6)),
  VERBS_NODE_DELETED(host -> host.files().remove("/dev/infiniband/uverbs2"), _ -> {});

  @SuppressWarnings("ImmutableEnumChecker") // Lambdas that capture nothing.
  private final Consumer<SimulatedHost> inject;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Consumer<SimulatedHost> clear;

  SimulatedFault(Consumer<SimulatedHost> inject, Consumer<SimulatedHost> clear) {
    this.inject = inject;
    this.clear = clear;
  }

  void inject(SimulatedHost host) {
    inject.accept(host);
  }

  void clear(SimulatedHost host) {
    clear.accept(host);
  }
}
