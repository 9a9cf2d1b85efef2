package io.rackmedic.agent.log;

import io.rackmedic.core.text.Word;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the devices that a log's messages name. A running node has it from sysfs, and a
 * saved log from its other lines.
 *
 * @param allKnown whether a device that is not among the GPUs is known to be something else
 * @param removable the block devices that a person may pull out at any time
 * @param mountPoints of the node's own filesystems, by block device; null if they are not known
 */
public record Devices(
    Set<String> gpus,
    Set<String> bridgesAboveGpus,
    boolean allKnown,
    Set<String> removable,
    @Nullable Map<String, String> mountPoints) {
  static final Devices NONE = new Devices(Set.of(), Set.of(), true, Set.of(), null);

  /** What a case in patterns.yaml can ask of a device. */
  enum Sort implements Word {
    GPU,
    ABOVE_GPU,
    /** A card of which a piece of a log does not say what it is. */
    UNKNOWN_CARD
  }

  boolean is(Sort sort, String device) {
    return switch (sort) {
      case GPU -> gpus.contains(device);
      case ABOVE_GPU -> bridgesAboveGpus.contains(device);
      case UNKNOWN_CARD -> !allKnown && LoggedAddress.mayBeACard(device);
    };
  }

  /** What a finding calls a disk or a filesystem. Empty if it is not the node's own. */
  Optional<String> nameOf(LogPattern.Storage storage, String blockDevice) {
    if (removable.contains(blockDevice)) {
      return Optional.empty();
    }
    return storage == LogPattern.Storage.FILESYSTEM && mountPoints != null
        ? Optional.ofNullable(mountPoints.get(blockDevice))
        : Optional.of(blockDevice);
  }
}
