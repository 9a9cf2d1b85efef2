package io.rackmedic.agent.pci;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rackmedic.agent.host.HostFiles;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The kind of machine, as far as it decides how the PCIe bus should be set up. */
public enum Platform {
  X86_BARE_METAL,
  /** The hypervisor needs ACS and the IOMMU, and makes up the bridges that its guest sees. */
  VIRTUAL_MACHINE,
  /** Such as Grace, which needs a translating IOMMU and ACS settings of its own. */
  OTHER_PROCESSOR;

  private static final int FIRST_PROCESSOR_BYTES = 8192;
  private static final Pattern HYPERVISOR_FLAG = Pattern.compile("(?m)^flags\\s*:.* hypervisor\\b");
  // For a guest whose hypervisor hides that flag.
  private static final Pattern VIRTUAL_BOARD =
      Pattern.compile("QEMU|KVM|Xen|VMware|VirtualBox|Virtual Machine|OpenStack|Cloud Hypervisor");

  static Platform read(HostFiles files) {
    String processor = firstProcessor(files);
    if (isGuest(files, processor)) {
      return VIRTUAL_MACHINE;
    }
    boolean x86 =
        files
            .value("/proc/sys/kernel/arch")
            .map("x86_64"::equals)
            .orElseGet(() ->
                processor.isEmpty() ? !hasGraceRootPort(files) : processor.contains("\nflags"));
    return x86 ? X86_BARE_METAL : OTHER_PROCESSOR;
  }

  /** Whether the processor or the board says that this is a virtual machine. */
  public static boolean isGuest(HostFiles files) {
    return isGuest(files, firstProcessor(files));
  }

  private static boolean isGuest(HostFiles files, String processor) {
    return HYPERVISOR_FLAG.matcher(processor).find()
        || Stream.of("sys_vendor", "product_name")
            .flatMap(name -> files.value("/sys/class/dmi/id/" + name).stream())
            .anyMatch(VIRTUAL_BOARD.asPredicate());
  }

  private static String firstProcessor(HostFiles files) {
    try {
      return new String(files.bytes("/proc/cpuinfo", FIRST_PROCESSOR_BYTES), ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }

  /** Each of Grace's root ports is the first function of a domain. */
  private static boolean hasGraceRootPort(HostFiles files) {
    return files.optionalList(PciBus.DEVICES).stream()
        .filter(address -> address.endsWith(":00:00.0"))
        .anyMatch(address ->
            files.value(PciBus.DEVICES + address + "/vendor").orElse("").equals("0x10de"));
  }
}
