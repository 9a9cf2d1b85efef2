package io.rackmedic.core.profile;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import io.rackmedic.core.node.Traits;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a profile is held against. Null is what could not be read.
 *
 * @param gpus those that the host's jobs can use
 * @param nvlinks how many are up, by PCI address, for the GPUs of which that is known
 * @param traits as {@link Traits#values}
 */
public record NodeFacts(
    @Nullable List<Gpu> gpus,
    Map<String, Integer> nvlinks,
    @Nullable List<Port> ports,
    Map<String, String> versions,
    @Nullable Set<String> modules,
    Map<String, String> traits) {
  public static NodeFacts of(Inventory inventory) {
    Traits traits = inventory.traits();
    if (traits == null) {
      // An older agent does not say what it could not read, so an empty list proves nothing.
      return new NodeFacts(
          inventory.gpus().isEmpty() ? null : inventory.gpus(),
          Map.of(),
          inventory.ports().isEmpty() ? null : inventory.ports(),
          inventory.versions(),
          null,
          Map.of());
    }
    Set<String> usable = traits.usableGpus();
    return new NodeFacts(
        usable == null
            ? null
            : inventory.gpus().stream().filter(gpu -> usable.contains(gpu.pci())).toList(),
        traits.nvlinks(),
        traits.portsRead() ? inventory.ports() : null,
        inventory.versions(),
        traits.modules(),
        traits.values());
  }

  /** The set-up of the ports that carry the jobs' traffic. An older agent reports none. */
  public List<Rail> rails() {
    return activePorts().stream().flatMap(port -> Stream.ofNullable(port.rail())).toList();
  }

  public List<Port> activePorts() {
    return ports == null ? List.of() : ports.stream().filter(Port::isActive).toList();
  }
}
