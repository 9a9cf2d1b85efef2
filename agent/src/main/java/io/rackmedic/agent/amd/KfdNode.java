package io.rackmedic.agent.amd;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A GPU, or one partition of it, in the kernel's compute topology. */
record KfdNode(String slot, @Nullable String arch, @Nullable Integer renderMinor) {
  static final String NODES = "/sys/class/kfd/kfd/topology/nodes";

  /** Leaves out processors, and GPUs that a device cgroup hides. */
  static List<KfdNode> readAll(HostFiles files) throws IOException {
    return files.list(NODES).stream()
        .flatMap(node ->
            files.optionalText(NODES + "/" + node + "/properties").flatMap(KfdNode::parse).stream())
        .toList();
  }

  static boolean anyHidden(HostFiles files) throws IOException {
    return files.list(NODES).stream()
        .anyMatch(node ->
            !files
                .optionalText(NODES + "/" + node + "/properties")
                .orElse("")
                .contains("simd_count"));
  }

  static Optional<KfdNode> parse(String properties) {
    Map<String, String> rows = Numbers.table(properties, ' ');
    Function<String, Integer> number =
        key -> Numbers.small(rows.get(key), Integer.MAX_VALUE).orElse(0);
    if (number.apply("simd_count") == 0) {
      return Optional.empty();
    }
    // The low three bits are the partition, where a function number would be.
    int location = number.apply("location_id");
    int target = number.apply("gfx_target_version");
    int minor = number.apply("drm_render_minor");
    return Optional.of(
        new KfdNode(
            String.format(
                Locale.ROOT,
                "%04x:%02x:%02x",
                number.apply("domain"),
                location >> 8 & 0xff,
                location >> 3 & 31),
            target == 0
                ? null
                : String.format(
                    Locale.ROOT, "gfx%d%x%x", target / 10_000, target / 100 % 100, target % 100),
            minor > 0 && minor < 1 << 20 ? minor : null));
  }
}
