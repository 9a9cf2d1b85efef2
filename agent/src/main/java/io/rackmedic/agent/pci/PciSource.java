package io.rackmedic.agent.pci;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.sense.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads {@code /sys/bus/pci/devices}. */
public final class PciSource implements Source<PciBus> {
  private static final int NVIDIA = 0x10de;
  private static final int MELLANOX = 0x15b3;
  private static final int AMD = 0x1002;
  private static final int HYGON = 0x1d94;
  // Vega, and from Navi and MI100 on. Others are processors' own graphics, or too old for ROCm.
  private static final Pattern AMD_COMPUTE_IDS = Pattern.compile("66a.|68[67].|7[345]..");
  private static final int WIDEST_LINK = 32;
  private static final String SLOTS = "/sys/bus/pci/slots";

  private final HostFiles files;
  private final PciRoles roles;
  // A large node has hundreds of functions, and what each one is never changes.
  private final Map<String, Identity> identities = new HashMap<>();

  private final Map<String, PciDevice.Role> rolesByAddress = new HashMap<>();

  private final Map<String, PciDevice.Link> links = new HashMap<>();

  private List<String> addressesWithSlots = List.of();
  private Map<String, String> slots = Map.of();

  private record Identity(int vendor, int deviceId, int pciClass) {}

  public PciSource(HostFiles files, PciRoles roles) {
    this.files = files;
    this.roles = roles;
  }

  /** The bus as it is now, for a caller that does not poll. */
  public static PciBus readOnce(HostFiles files) throws IOException {
    return new PciSource(files, new PciRoles(files)).read();
  }

  @Override
  public String name() {
    return "pci";
  }

  @Override
  public Class<PciBus> type() {
    return PciBus.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.MEDIUM;
  }

  @Override
  public Set<Change> changes() {
    return Set.of(Change.DEVICES);
  }

  @Override
  public PciBus read() throws IOException {
    List<String> addresses = files.list("/sys/bus/pci/devices");
    if (addresses.isEmpty() && !files.exists("/sys/class") && !files.exists("/sys/bus")) {
      throw new IOException("/sys is not mounted");
    }
    identities.keySet().retainAll(Set.copyOf(addresses));
    rolesByAddress.keySet().retainAll(identities.keySet());
    links.keySet().retainAll(identities.keySet());
    var devices = new ArrayList<PciDevice>();
    var unidentified = new ArrayList<String>();
    for (String address : addresses) {
      Identity identity = identities.computeIfAbsent(address, this::identify);
      if (identity == null) {
        unidentified.add(address);
      } else if (isOfInterest(identity.vendor())) {
        String driver = files.linkName(PciBus.DEVICES + address + "/driver").orElse(null);
        PciDevice.Kind kind = kindOf(address, identity, driver);
        if (kind != null) {
          devices.add(describe(address, kind, identity, driver));
        }
      }
    }
    if (!addresses.equals(addressesWithSlots)) {
      addressesWithSlots = addresses;
      slots = readSlots();
    }
    return new PciBus(List.copyOf(devices), List.copyOf(unidentified), slots);
  }

  private Map<String, String> readSlots() {
    var found = new HashMap<String, String>();
    for (String slot : files.optionalList(SLOTS)) {
      files.value(SLOTS + "/" + slot + "/address").ifPresent(address -> found.put(address, slot));
    }
    return Map.copyOf(found);
  }

  /** From the attributes, or failing those from {@code uevent}, which repeats them. */
  private @Nullable Identity identify(String address) {
    Optional<Integer> vendor = identifier(address, "vendor", "PCI_ID=(\\p{XDigit}{4}):");
    if (vendor.isPresent() && !isOfInterest(vendor.get())) {
      return new Identity(vendor.get(), 0, 0);
    }
    Optional<Integer> pciClass = identifier(address, "class", "PCI_CLASS=(\\p{XDigit}{1,6})\\b");
    if (vendor.isEmpty() || pciClass.isEmpty()) {
      return null;
    }
    int deviceId =
        identifier(address, "device", "PCI_ID=\\p{XDigit}{4}:(\\p{XDigit}{4})").orElse(0);
    return new Identity(vendor.get(), deviceId, pciClass.get());
  }

  private Optional<Integer> identifier(String address, String attribute, String inUevent) {
    String home = PciBus.DEVICES + address + "/";
    return files
        .value(home + attribute)
        .filter(text -> text.startsWith("0x"))
        .flatMap(text -> Numbers.small(text, 0xffffff))
        .or(() ->
            files
                .optionalText(home + "uevent")
                .map(Pattern.compile(inUevent)::matcher)
                .filter(Matcher::find)
                .map(found -> Integer.parseInt(found.group(1), 16)));
  }

  private static boolean isOfInterest(int vendor) {
    return vendor == NVIDIA || vendor == MELLANOX || vendor == AMD || vendor == HYGON;
  }

  private static PciDevice.@Nullable Kind kindOf(
      String address, Identity identity, @Nullable String driver) {
    int base = identity.pciClass() >> 16;
    int sub = identity.pciClass() >> 8;
    return switch (identity.vendor()) {
      case AMD -> isAmdGpu(address, identity, driver) ? PciDevice.Kind.AMD_GPU : null;
      // The vendor's processors have bridges and USB controllers with the same id.
      case HYGON ->
          sub == 0x0b40 || base == 0x12 || (driver != null && driver.matches("hy\\w*cu|amdgpu"))
              ? PciDevice.Kind.HYGON_DCU
              : null;
      case NVIDIA ->
          base == 0x03 ? PciDevice.Kind.NVIDIA_GPU : sub == 0x0680 ? PciDevice.Kind.NVSWITCH : null;
      case MELLANOX -> base == 0x02 || sub == 0x0c06 ? PciDevice.Kind.MELLANOX_ADAPTER : null;
      default -> null;
    };
  }

  /** An Instinct card, as opposed to anything that may only be there for a screen. */
  public static boolean isAmdAccelerator(PciDevice gpu) {
    return gpu.pciClass() >> 8 == 0x1200
        || (!gpu.isDisplayCard()
            && AMD_COMPUTE_IDS.matcher(Integer.toHexString(gpu.deviceId())).matches());
  }

  private static boolean isAmdGpu(String address, Identity identity, @Nullable String driver) {
    int sub = identity.pciClass() >> 8;
    boolean accelerator = sub == 0x1200;
    boolean card =
        sub >> 8 == 0x03
            && ("amdgpu".equals(driver)
                || AMD_COMPUTE_IDS.matcher(Integer.toHexString(identity.deviceId())).matches());
    return (accelerator || card) && address.endsWith(".0") && !"radeon".equals(driver);
  }

  private PciDevice describe(
      String address, PciDevice.Kind kind, Identity identity, @Nullable String driver) {
    PciDevice.Role role =
        rolesByAddress.computeIfAbsent(
            address,
            _ ->
                kind == PciDevice.Kind.MELLANOX_ADAPTER
                    ? roles.ofAdapter(address)
                    : roles.isVirtualFunction(address)
                        ? PciDevice.Role.VIRTUAL_FUNCTION
                        : PciDevice.Role.NORMAL);
    var unread =
        new PciDevice(
            address, kind, identity.deviceId(), identity.pciClass(), role, driver, null, null);
    if (!unread.servesHost() || isAsleep(address)) {
      return unread;
    }
    return new PciDevice(
        address,
        kind,
        identity.deviceId(),
        identity.pciClass(),
        role,
        driver,
        answers(address),
        link(address));
  }

  /** A dead link reads as 63 lanes, and a hidden one as 0. */
  private PciDevice.@Nullable Link link(String address) {
    Function<String, Integer> lanes =
        file ->
            files
                .value(PciBus.DEVICES + address + "/" + file)
                .flatMap(text -> Numbers.small(text, WIDEST_LINK))
                .orElse(0);
    int current = lanes.apply("current_link_width");
    // What the two ends could do matters only when the link has changed, or is narrower.
    return links.compute(
        address,
        (_, known) ->
            current == 0
                ? null
                : new PciDevice.Link(current, current, current).equals(known)
                        || new PciDevice.Link(current, current, 0).equals(known)
                    ? known
                    : new PciDevice.Link(
                        current, lanes.apply("max_link_width"), lanes.apply("../max_link_width")));
  }

  /** Reading the configuration space would wake it. */
  public boolean isAsleep(String address) {
    return isAsleep(files, address);
  }

  public static boolean isAsleep(HostFiles files, String address) {
    return files
        .value(PciBus.DEVICES + address + "/power/runtime_status")
        .orElse("")
        .equals("suspended");
  }

  private @Nullable Boolean answers(String address) {
    try {
      // Eight bytes, not four: a virtual function in a guest may show all ones for its ids alone.
      byte[] header = files.bytes(PciBus.DEVICES + address + "/config", 8);
      return header.length < 4
          ? null
          : IntStream.range(0, header.length).anyMatch(i -> header[i] != (byte) 0xff);
    } catch (IOException e) {
      return null;
    }
  }
}
