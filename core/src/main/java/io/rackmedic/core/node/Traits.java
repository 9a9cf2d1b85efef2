package io.rackmedic.core.node;

import io.rackmedic.core.text.Bounds;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What profiles and peers compare, beside the devices and versions.
 *
 * @param usableGpus the PCI addresses of those that the host's jobs can use; null if unread
 * @param nvlinks how many are up, by PCI address, for the GPUs of which that is known
 * @param modules every loaded module; null if unread
 * @param values by the names in this class. An empty one was looked for and is not there.
 */
public record Traits(
    @Nullable Set<String> usableGpus,
    boolean portsRead,
    Map<String, Integer> nvlinks,
    @Nullable Set<String> modules,
    Map<String, String> values) {
  public static final String MACHINE = "node.machine";
  public static final String ARCH = "node.arch";
  public static final String CPUS = "node.cpus";
  public static final String MEMORY_BYTES = "node.memory";
  public static final String PRODUCT = "node.product";
  public static final String OS = "node.os";
  public static final String OS_VERSION = "node.osVersion";
  public static final String ACS_REDIRECT = "node.acsRedirect";
  public static final String IOMMU_TRANSLATION = "node.iommuTranslation";
  public static final String IMEX_CHANNEL = "gpu.imexChannel";
  public static final String GPU_PCIE_GENERATION = "gpu.pcieGeneration";
  public static final String SCHEDULER = "scheduler.name";
  public static final String PARTITIONS = "scheduler.partitions";
  public static final String CABLES = "cables.";
  public static final String PROGRAMS = "programs.";
  public static final String PYTHON = "python.";
  public static final String PROBES = "probes.";

  /** The value of a setting that means nothing on this kind of machine. */
  public static final String NOT_APPLICABLE = "does not apply";

  public Traits {
    usableGpus = usableGpus == null ? null : Bounds.names(usableGpus, 256);
    nvlinks = Bounds.byName(nvlinks, 256);
    values = Bounds.texts(values, 512, 2000);
    // A fleet has the same few hundred names over and over.
    modules =
        modules == null
            ? null
            : Collections.unmodifiableSet(
                new TreeSet<>(
                    modules.stream().limit(2048).map(Bounds::name).map(String::intern).toList()));
  }

  /** As pip compares names: {@code Flash_Attn} is {@code flash-attn}. */
  public static String packageName(String written) {
    return written.strip().toLowerCase(Locale.ROOT).replaceAll("[-_.]+", "-");
  }
}
