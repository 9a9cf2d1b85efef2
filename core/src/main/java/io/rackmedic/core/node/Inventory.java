package io.rackmedic.core.node;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.text.Bounds;
import io.rackmedic.core.text.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The hardware and software of a node.
 *
 * @param versions by component, such as {@code kernel} or {@code nvidia-driver}
 * @param traits null from an agent that is too old to tell
 */
public record Inventory(
    List<Gpu> gpus, List<Port> ports, Map<String, String> versions, @Nullable Traits traits) {
  public static final Inventory EMPTY = new Inventory(List.of(), List.of(), Map.of(), null);

  private static final int MAX_DEVICES = 256;

  public Inventory {
    gpus = Bounds.first(gpus, MAX_DEVICES);
    ports = Bounds.first(ports, MAX_DEVICES);
    versions = Bounds.texts(versions, 64, 256);
  }

  /** Empty if the agent is too old to tell, or the machine has no identity. */
  public Optional<String> machine() {
    return Optional.ofNullable(traits).map(known -> known.values().get(Traits.MACHINE));
  }

  /** Whether both machines are known, and differ. */
  public boolean isOfAnotherMachineThan(@Nullable String other) {
    return other != null && machine().filter(own -> !own.equals(other)).isPresent();
  }

  /** Whether at least two GPUs have one up. */
  public boolean hasNvlinks() {
    return traits != null
        && traits.nvlinks().values().stream().filter(links -> links > 0).count() >= 2;
  }

  public List<String> portNames() {
    return ports.stream().map(Port::name).toList();
  }

  public List<String> gpuAddresses() {
    return gpus.stream().map(Gpu::pci).toList();
  }

  /** By device, the identities of the GPUs and ports that have one. Each has a space in it. */
  public Map<String, String> identities() {
    var identities = new HashMap<String, String>();
    for (Gpu gpu : gpus) {
      String id = gpu.uuid() != null ? gpu.uuid() : gpu.serial();
      if (id != null) {
        identities.put(gpu.pci(), "GPU " + Texts.clip(id, 80));
      }
    }
    for (Port port : ports) {
      if (port.guid() != null) {
        identities.put(port.name(), "port " + Texts.clip(port.guid(), 40) + "/" + port.port());
      }
    }
    return identities;
  }

  /**
   * The device as findings name it. Other programs name a GPU by its index, UUID or bus id, and a
   * port often by its adapter alone.
   */
  public Optional<String> deviceCalled(String name) {
    for (Gpu gpu : gpus) {
      if (gpu.pci().equals(Action.TestGpus.normalAddress(name))
          || name.equals(gpu.uuid())
          || (gpu.index() != null && name.equals(gpu.index().toString()))) {
        return Optional.of(gpu.pci());
      }
    }
    List<Port> ofAdapter = ports.stream().filter(port -> port.device().equals(name)).toList();
    return ofAdapter.size() == 1
        ? Optional.of(ofAdapter.getFirst().name())
        : ports.stream()
            .filter(port -> port.name().equals(name) || port.isOn(name))
            .findAny()
            .map(_ -> name);
  }
}
