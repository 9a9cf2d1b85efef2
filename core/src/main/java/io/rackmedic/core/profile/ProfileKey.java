package io.rackmedic.core.profile;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.text.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fixed keys of a profile: how each is read, and what a node would write there. */
public enum ProfileKey {
  GPU_COUNT("gpu.count"),
  GPU_MODEL("gpu.model"),
  GPU_ARCH("gpu.arch"),
  GPU_MEMORY("gpu.memory"),
  GPU_DRIVER("gpu.driver"),
  GPU_CUDA("gpu.cuda"),
  GPU_NVLINK("gpu.nvlink"),
  GPU_FIRMWARE("gpu.firmware"),
  GPU_PCIE_GENERATION(Traits.GPU_PCIE_GENERATION),
  IMEX_CHANNEL(Traits.IMEX_CHANNEL),
  ACTIVE_PORTS("rdma.activePorts"),
  PORT_RATE("rdma.rate"),
  ADAPTER_FIRMWARE("rdma.firmware"),
  OFED("rdma.ofed"),
  MTU("rdma.mtu"),
  GID("rdma.gid"),
  GID_INDEX("rdma.gidIndex"),
  RAIL_PCIE_GENERATION("rdma.pcieGeneration"),
  CPU_ARCH(Traits.ARCH),
  CPUS(Traits.CPUS),
  MEMORY(Traits.MEMORY_BYTES),
  OS(Traits.OS),
  OS_VERSION(Traits.OS_VERSION),
  KERNEL("node.kernel"),
  ACS_REDIRECT(Traits.ACS_REDIRECT),
  IOMMU_TRANSLATION(Traits.IOMMU_TRANSLATION),
  SCHEDULER(Traits.SCHEDULER),
  PARTITIONS(Traits.PARTITIONS);

  private static final int NO_GID = -1;

  private final String key;

  ProfileKey(String key) {
    this.key = key;
  }

  public String key() {
    return key;
  }

  /** The keys of one section, by their names within it. */
  public static Map<String, ProfileKey> in(String section) {
    var keys = new LinkedHashMap<String, ProfileKey>();
    Stream.of(values())
        .filter(each -> each.key.startsWith(section + "."))
        .forEach(each -> keys.put(each.key.substring(section.length() + 1), each));
    return keys;
  }

  /**
   * Reads a value as a person wrote it.
   *
   * @param activePorts the profile's {@code rdma.activePorts}, on which its rate depends
   */
  public ProfileRule rule(String written, @Nullable Constraint<Long> activePorts) {
    return switch (this) {
      case GPU_COUNT -> ProfileRules.gpuCount(Constraint.count(written));
      case GPU_MODEL ->
          ProfileRules.eachGpu(
              key,
              Constraint.model(written),
              (_, gpu) -> Optional.ofNullable(gpu.model()),
              model -> model);
      case GPU_ARCH ->
          ProfileRules.eachGpu(
              key,
              Constraint.arch(written),
              (_, gpu) -> Optional.ofNullable(gpu.arch()),
              arch -> arch);
      case GPU_MEMORY ->
          ProfileRules.eachGpu(
              key,
              Constraint.gpuMemory(written),
              (_, gpu) -> Optional.ofNullable(gpu.memoryBytes()),
              bytes -> (bytes >> 20) + " MiB");
      case GPU_DRIVER ->
          ProfileRules.gpuSoftware(
              key, Constraint.version(written), "nvidia-driver", "amdgpu-driver");
      case GPU_CUDA -> ProfileRules.gpuSoftware(key, Constraint.version(written), "cuda");
      case GPU_NVLINK ->
          ProfileRules.eachGpu(
              key,
              new Constraint<Integer>("true", links -> links > 0),
              (node, gpu) -> Optional.ofNullable(node.nvlinks().get(gpu.pci())),
              links -> Texts.count(links, "link") + " up");
      case GPU_FIRMWARE ->
          ProfileRules.eachGpu(
              key,
              Constraint.gpuFirmware(written),
              (_, gpu) -> Optional.ofNullable(gpu.firmware()),
              firmware -> firmware);
      case ACTIVE_PORTS -> ProfileRules.activePorts(Constraint.count(written));
      case PORT_RATE -> ProfileRules.portRate(Constraint.gigabits(written), activePorts);
      case ADAPTER_FIRMWARE -> ProfileRules.adapterFirmware(Constraint.version(written));
      // The kernel's version and OFED's are read together, so with one and not the other there is
      // no OFED.
      case OFED ->
          ProfileRules.text(
              key,
              Constraint.version(written),
              node ->
                  node.versions()
                      .getOrDefault(
                          "ofed",
                          node.modules() == null || node.modules().contains("mlx_compat")
                              ? null
                              : ""));
      case KERNEL ->
          ProfileRules.text(
              key, Constraint.version(written), node -> node.versions().get("kernel"));
      case MTU ->
          ProfileRules.eachRail(
              key,
              Constraint.mtu(written),
              Rail::interfaceMtu,
              mtu -> Rail.rdmaMtu(mtu) + " (" + mtu + " on the interface)");
      case GID -> ProfileRules.eachRail(key, Constraint.gid(written), Rail::gid, gid -> gid);
      case GID_INDEX ->
          ProfileRules.eachRail(
              key,
              Constraint.gidIndex(written),
              ProfileKey::gidIndex,
              index -> index == NO_GID ? "no GID" : "index " + index);
      case RAIL_PCIE_GENERATION ->
          ProfileRules.eachRail(
              key,
              Constraint.pcieGeneration(written),
              rail ->
                  rail.pcieGeneration() == null ? null : (Long) rail.pcieGeneration().longValue(),
              generation -> "Gen" + generation);
      case GPU_PCIE_GENERATION ->
          ProfileRules.number(
              key, Constraint.pcieGeneration(written), generation -> "Gen" + generation);
      case ACS_REDIRECT, IOMMU_TRANSLATION, IMEX_CHANNEL ->
          ProfileRules.trait(key, Constraint.flag(written));
      case CPU_ARCH -> ProfileRules.trait(key, Constraint.cpuArch(written));
      case CPUS -> ProfileRules.number(key, Constraint.count(written), String::valueOf);
      case MEMORY ->
          ProfileRules.number(key, Constraint.hostMemory(written), bytes -> (bytes >> 30) + " GiB");
      case OS, SCHEDULER -> ProfileRules.trait(key, Constraint.name(written));
      case OS_VERSION -> ProfileRules.trait(key, Constraint.version(written));
      case PARTITIONS -> ProfileRules.trait(key, Constraint.allOf(written));
    };
  }

  /**
   * What the node has, written as a profile would ask for it. Empty unless it is one clear value.
   */
  Optional<String> observe(NodeFacts node) {
    List<Gpu> gpus = requireNonNullElse(node.gpus(), List.of());
    Optional<String> trait =
        Optional.ofNullable(node.traits().get(key)).filter(value -> !value.isEmpty());
    return switch (this) {
      case GPU_COUNT -> Optional.ofNullable(node.gpus()).map(all -> Integer.toString(all.size()));
      case GPU_MODEL -> alike(gpus, Gpu::model);
      case GPU_ARCH -> alike(gpus, Gpu::arch);
      case GPU_MEMORY -> alike(gpus, Gpu::memoryBytes).map(bytes -> (bytes >> 20) + " MiB");
      case GPU_DRIVER -> version(node, "nvidia-driver").or(() -> version(node, "amdgpu-driver"));
      case GPU_CUDA -> version(node, "cuda");
      case GPU_NVLINK ->
          alike(
                  gpus,
                  gpu ->
                      Optional.ofNullable(node.nvlinks().get(gpu.pci()))
                          .map(links -> links > 0)
                          .orElse(null))
              .map(String::valueOf);
      case GPU_FIRMWARE -> alike(gpus, Gpu::firmware);
      case ACTIVE_PORTS ->
          Optional.ofNullable(node.ports())
              .filter(ports -> ports.stream().noneMatch(Port::isUnread))
              .map(_ -> Integer.toString(node.activePorts().size()));
      case PORT_RATE ->
          alike(node.activePorts(), Port::rateGbps).map(rate -> rate.toPlainString() + "Gb/s");
      case ADAPTER_FIRMWARE -> alike(node.activePorts(), Port::firmware).flatMap(Versions::leading);
      case OFED -> version(node, "ofed");
      case KERNEL -> version(node, "kernel");
      case MEMORY ->
          trait
              .flatMap(ProfileRules::wholeNumber)
              .map(bytes -> (bytes >> 30) >= 100 ? (bytes >> 30) + " GiB" : (bytes >> 20) + " MiB");
      case MTU ->
          alike(
              node.rails(),
              rail ->
                  rail.interfaceMtu() == null
                      ? null
                      : Integer.toString(Rail.rdmaMtu(rail.interfaceMtu())));
      case GID ->
          alike(node.rails(), Rail::gid).filter(gid -> !gid.equals(Rail.Address.NONE.word()));
      case GID_INDEX -> alike(node.rails(), Rail::gidIndex).map(String::valueOf);
      case RAIL_PCIE_GENERATION -> alike(node.rails(), Rail::pcieGeneration).map(String::valueOf);
      case ACS_REDIRECT -> trait.filter(value -> !value.equals(Traits.NOT_APPLICABLE));
      // Nobody needs the lack of a channel.
      case IMEX_CHANNEL -> trait.filter("true"::equals);
      case GPU_PCIE_GENERATION,
          IOMMU_TRANSLATION,
          CPU_ARCH,
          CPUS,
          OS,
          OS_VERSION,
          SCHEDULER,
          PARTITIONS ->
          trait;
    };
  }

  private static @Nullable Integer gidIndex(Rail rail) {
    return Rail.Address.NONE.word().equals(rail.gid()) ? (Integer) NO_GID : rail.gidIndex();
  }

  private static Optional<String> version(NodeFacts node, String component) {
    return Optional.ofNullable(node.versions().get(component)).flatMap(Versions::leading);
  }

  private static <D, V> Optional<V> alike(List<D> devices, Function<D, @Nullable V> value) {
    List<Optional<V>> values =
        devices.stream()
            .map(device -> Optional.<V>ofNullable(value.apply(device)))
            .distinct()
            .toList();
    return values.size() == 1 ? values.getFirst() : Optional.empty();
  }
}
