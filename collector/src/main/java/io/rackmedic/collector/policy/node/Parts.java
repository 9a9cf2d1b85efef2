package io.rackmedic.collector.policy.node;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.Ticket;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Part;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What is known of a node's parts, those that can no longer be asked included. */
public record Parts(Hardware hardware) {
  private static final int MAX_IN_QUESTION = 32;

  /**
   * Those that an operator has named, or else those of the open ticket, or else those at fault. A
   * fault of a port may be its cable's.
   */
  public static List<Part> inQuestion(NodeState node, List<String> typed) {
    var parts = new Parts(node.hardware());
    Ticket ticket = node.maintenance().ticket();
    if (typed.isEmpty() && ticket != null) {
      return ticket.parts();
    }
    List<Finding> treated = node.treatment() == null ? List.of() : node.treatment().evidence();
    List<String> atFault =
        Stream.concat(node.openFaults(), treated.stream())
            .filter(fault -> !fault.is(FindingKind.NODE_DEAD))
            .sorted(Finding.WORST_FIRST)
            .map(Finding::device)
            .toList();
    Stream<String> devices =
        typed.isEmpty()
            ? atFault.stream()
            : typed.stream().map(name -> parts.deviceCalled(node.name(), name, atFault));
    return parts.named(devices).limit(MAX_IN_QUESTION).toList();
  }

  private String deviceCalled(String node, String name, List<String> atFault) {
    List<Part> all = all();
    List<String> devices =
        Stream.concat(atFault.stream(), all.stream().map(Part::device)).distinct().toList();
    return hardware
        .inventory()
        .deviceCalled(name)
        .or(() -> Optional.of(Action.TestGpus.normalAddress(name)).filter(devices::contains))
        .or(() -> Optional.of(name).filter(devices::contains))
        .or(() ->
            all.stream().filter(part -> part.label().equals(name)).map(Part::device).findFirst())
        .orElseThrow(() ->
            new BadInputException(
                node + " has no " + Texts.clip(name, 80) + ". " + Spelling.hint(name, devices)));
  }

  private Stream<Part> named(Stream<String> devices) {
    return devices.distinct().flatMap(this::at).distinct();
  }

  /** The GPU, or the adapter and then the cable. */
  public Stream<Part> at(String device) {
    Optional<Part> gpu = gpu(device);
    if (gpu.isPresent()) {
      return gpu.stream();
    }
    List<String> ports =
        portNames().filter(name -> name.equals(device) || isOn(name, device)).toList();
    return ports.isEmpty()
        ? Stream.of(new Part(device, "other", null, null, null, null, null))
        : ports.stream()
            .flatMap(port -> Stream.concat(Stream.of(adapter(port)), cable(port).stream()));
  }

  /** Every GPU, adapter and cable. */
  public List<Part> all() {
    Stream<String> gpus =
        Stream.concat(
            hardware.inventory().gpuAddresses().stream(), hardware.baseline().gpus().stream());
    return named(Stream.concat(gpus.sorted(), portNames())).toList();
  }

  private Stream<String> portNames() {
    return Stream.concat(
            hardware.inventory().portNames().stream(),
            hardware.baseline().ports().values().stream().map(Baseline.KnownPort::name))
        .distinct()
        .sorted();
  }

  private boolean isOn(String port, String adapter) {
    return port.startsWith(adapter + "/")
        || listed(port).filter(found -> found.isOn(adapter)).isPresent();
  }

  private Optional<Port> listed(String port) {
    return hardware.inventory().ports().stream()
        .filter(each -> each.name().equals(port))
        .findFirst();
  }

  private Optional<Part> gpu(String pci) {
    List<Gpu> gpus = hardware.inventory().gpus();
    Optional<Gpu> listed = gpus.stream().filter(gpu -> gpu.pci().equals(pci)).findFirst();
    Optional<Baseline.KnownGpu> known = hardware.baseline().knownGpu(pci);
    if (listed.isEmpty() && known.isEmpty() && !hardware.baseline().gpus().contains(pci)) {
      return Optional.empty();
    }
    List<String> models =
        gpus.stream().flatMap(gpu -> Stream.ofNullable(gpu.model())).distinct().toList();
    String model = models.size() == 1 ? models.getFirst() + " (as the node's other GPUs)" : null;
    String place =
        Stream.of(
                listed
                    .map(Gpu::moduleId)
                    .or(() -> known.map(Baseline.KnownGpu::moduleId))
                    .map(id -> "module " + id),
                listed
                    .map(Gpu::slot)
                    .or(() -> known.map(Baseline.KnownGpu::slot))
                    .map("slot "::concat))
            .flatMap(Optional::stream)
            .collect(joining(", "));
    return Optional.of(
        new Part(
            pci,
            "GPU",
            listed.map(Gpu::model).orElse(model),
            listed.map(Gpu::serial).or(() -> known.map(Baseline.KnownGpu::serial)).orElse(null),
            listed.map(Gpu::uuid).or(() -> known.map(Baseline.KnownGpu::uuid)).orElse(null),
            listed.map(Gpu::firmware).orElse(null),
            place.isEmpty() ? null : place));
  }

  private Part adapter(String port) {
    Optional<Port> listed = listed(port);
    Optional<String> knownGuid =
        hardware.baseline().ports().values().stream()
            .filter(known -> known.name().equals(port))
            .flatMap(known -> Stream.ofNullable(known.guid()))
            .findFirst();
    return new Part(
        port,
        "adapter",
        null,
        null,
        listed.map(Port::guid).or(() -> knownGuid).orElse(null),
        listed.map(Port::firmware).orElse(null),
        listed.map(Port::pci).map("PCI "::concat).orElse(null));
  }

  private Optional<Part> cable(String port) {
    return Optional.ofNullable(hardware.inventory().traits())
        .map(traits -> traits.values().get(Traits.CABLES + port))
        .filter(text -> !text.isEmpty())
        .map(text -> new Part(port, "cable", null, text, null, null, null));
  }
}
