package io.rackmedic.agent.local;

import io.rackmedic.agent.repair.Repairer;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Port;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Of the disruptive repairs that could apply to a node's hardware, those that it would refuse. */
final class RefusalPredictor {
  private RefusalPredictor() {}

  /** The reasons, by action. */
  static Map<String, String> predictRefusal(Repairer repairer, Inventory inventory) {
    var actions = new ArrayList<Action>();
    List<String> ports =
        inventory.ports().stream()
            .filter(port -> "InfiniBand".equals(port.linkLayer()))
            .map(Port::name)
            .filter(Action.ResetPort::isPort)
            .limit(1)
            .toList();
    if (!inventory.ports().isEmpty()) {
      actions.addAll(
          ports.isEmpty()
              ? List.of(new Action.RestartOpenibd())
              : List.of(new Action.ResetPort(ports), new Action.RestartOpenibd()));
    }
    if (inventory.gpus().stream().anyMatch(Gpu::isNvidia)) {
      actions.addAll(List.of(new Action.ResetGpu(List.of()), new Action.ReloadGpuDriver()));
    }
    if (!inventory.gpus().isEmpty()) {
      actions.add(new Action.Reboot());
    }
    var refusals = new TreeMap<String, String>();
    actions.forEach(action ->
        repairer
            .predictRefusal(action)
            .ifPresent(reason -> refusals.put(action.type().word(), reason)));
    return refusals;
  }
}
