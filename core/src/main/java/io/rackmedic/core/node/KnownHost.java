package io.rackmedic.core.node;

import io.rackmedic.core.text.Bounds;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Baseline} that is about the host's drives, mounts and daemons.
 *
 * @param drives the most local NVMe drives that it has had at once, by serial number
 * @param mounts its own network mounts, by mount point
 * @param daemons the schedulers' daemons and container runtimes that it has run
 */
public record KnownHost(
    Map<String, KnownDrive> drives, Map<String, KnownMount> mounts, Set<String> daemons) {
  public static final KnownHost EMPTY = new KnownHost(Map.of(), Map.of(), Set.of());
  private static final int MAX_ENTRIES = 64;

  /** How a technician finds a drive that can no longer be asked. */
  public record KnownDrive(@Nullable String model, @Nullable String pci, @Nullable String slot) {
    public KnownDrive {
      model = Bounds.optionalName(model);
      pci = Bounds.optionalName(pci);
      slot = Bounds.optionalName(slot);
    }
  }

  /**
   * A network mount.
   *
   * @param configured whether fstab or the agent's settings asked for it, and so have the last word
   *     on whether it should be there
   */
  public record KnownMount(String server, boolean configured) {
    public KnownMount {
      server = Bounds.name(server);
    }
  }

  public KnownHost {
    drives = Collections.unmodifiableMap(new TreeMap<>(Bounds.byName(drives, MAX_ENTRIES)));
    mounts = Collections.unmodifiableMap(new TreeMap<>(Bounds.byName(mounts, MAX_ENTRIES)));
    daemons = Bounds.names(daemons, MAX_ENTRIES);
  }

  KnownHost merge(KnownHost newer) {
    var allMounts = new HashMap<>(mounts);
    allMounts.putAll(newer.mounts);
    var allDaemons = new HashSet<>(daemons);
    allDaemons.addAll(newer.daemons);
    // Not a union: drives are replaced, and a cloud gives an instance new ones at each start.
    return new KnownHost(
        newer.drives.size() >= drives.size() ? newer.drives : drives, allMounts, allDaemons);
  }

  /** Without the drive, mount or daemon that a finding calls by this name. */
  KnownHost without(String device) {
    var keptDrives = new HashMap<>(drives);
    var keptMounts = new HashMap<>(mounts);
    var keptDaemons = new HashSet<>(daemons);
    keptDrives.remove(device);
    keptMounts.remove(device);
    keptDaemons.remove(device);
    return new KnownHost(keptDrives, keptMounts, keptDaemons);
  }
}
