package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.kernel.DeviceNodeCache;
import io.rackmedic.agent.kernel.DeviceNodes;
import io.rackmedic.agent.sense.Source;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code /proc/driver/nvidia} and looks at the driver's device nodes. */
public final class NvidiaDriverSource implements Source<NvidiaDriver> {
  private static final String PROCFS = "/proc/driver/nvidia";
  private static final Pattern VERSION =
      Pattern.compile("\\s(\\d{3,4}\\.\\d{1,4}(?:\\.\\d{1,4})?)\\s");
  private static final int READS_BETWEEN_INVENTORIES = 60;

  private final HostFiles files;
  private final DeviceNodeCache watch;
  // These files call into the driver and take its lock, so they are not read each second.
  private Map<String, NvidiaDriver.DriverGpu> gpus = Map.of();
  private Map<String, String> parameters = Map.of();
  private String inventoriedAs = "";
  private long reads;
  private volatile @Nullable String gpuBeingRead;

  public NvidiaDriverSource(HostFiles files) {
    this.files = files;
    this.watch = new DeviceNodeCache(files, List.of("/dev", Nvml.OPERATOR_ROOT + "/dev"));
  }

  @Override
  public String name() {
    return "nvidia";
  }

  @Override
  public Class<NvidiaDriver> type() {
    return NvidiaDriver.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.FAST;
  }

  @Override
  public Activity activity() {
    String gpu = gpuBeingRead;
    // It waits behind the driver's lock while other GPUs start up.
    return gpu == null
        ? Source.super.activity()
        : new Activity(gpu, "reading " + informationFile(gpu), 3);
  }

  @Override
  public void invalidateCaches() {
    watch.forget();
  }

  @Override
  public NvidiaDriver read() throws IOException {
    boolean operator = isManagedByOperator(files);
    if (!files.exists(PROCFS) || !files.exists("/sys/module/nvidia")) {
      inventoriedAs = "";
      return new NvidiaDriver(false, null, List.of(), DeviceNodes.NONE, true, operator);
    }
    String version =
        files
            .value("/sys/module/nvidia/version")
            .or(() ->
                files
                    .optionalText(PROCFS + "/version")
                    .map(VERSION::matcher)
                    .filter(Matcher::find)
                    .map(found -> found.group(1)))
            .orElse(null);
    List<String> addresses = files.list(PROCFS + "/gpus");
    String identity = version + " " + addresses;
    if (!identity.equals(inventoriedAs) || reads++ % READS_BETWEEN_INVENTORIES == 0) {
      inventory(addresses);
      inventoriedAs = identity;
      watch.forget();
    }
    List<NvidiaDriver.DriverGpu> known = List.copyOf(gpus.values());
    return new NvidiaDriver(
        true,
        version,
        known,
        watch.look(() -> NvidiaNodes.survey(files, known, parameters, operator)),
        !"0".equals(parameters.get("ModifyDeviceFiles")),
        operator);
  }

  /**
   * The operator's folder is there but empty both beside a host's own driver and between its
   * containers.
   */
  public static boolean isManagedByOperator(HostFiles files) {
    return files.exists(Nvml.OPERATOR_ROOT)
        && (!files.optionalList(Nvml.OPERATOR_ROOT).isEmpty()
            || Nvml.LIBRARY_FOLDERS.stream()
                .noneMatch(folder -> files.exists(folder + "/" + Nvml.LIBRARY)));
  }

  private void inventory(List<String> addresses) {
    parameters = Numbers.table(files.optionalText(PROCFS + "/params").orElse(""), ':');
    var found = new TreeMap<String, NvidiaDriver.DriverGpu>();
    for (String address : addresses) {
      gpuBeingRead = address;
      found.put(
          address,
          parseInformation(address, files.optionalText(informationFile(address)).orElse("")));
    }
    gpuBeingRead = null;
    gpus = found;
  }

  static String informationFile(String address) {
    return PROCFS + "/gpus/" + address + "/information";
  }

  static NvidiaDriver.DriverGpu parseInformation(String address, String text) {
    Map<String, String> rows = Numbers.table(text, ':');
    // Until a GPU has been opened, the driver fills in what it does not know with question marks.
    rows.values()
        .removeIf(value ->
            value.isEmpty()
                || value.contains("??")
                || value.equals("Unknown")
                || value.length() > 128);
    return new NvidiaDriver.DriverGpu(
        address,
        rows.get("Model"),
        rows.get("GPU UUID"),
        rows.get("Video BIOS"),
        Numbers.small(rows.get("Device Minor"), 253).orElse(null),
        "Yes".equals(rows.get("GPU Excluded")) || "Yes".equals(rows.get("Blacklisted")));
  }
}
