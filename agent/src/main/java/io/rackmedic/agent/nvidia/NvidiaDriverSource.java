package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.kernel.DeviceNodes;
import io.rackmedic.agent.sense.Source;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code /proc/driver/nvidia} and looks at the driver's device nodes. */
public final class NvidiaDriverSource implements Source<NvidiaDriver> {
  private static final String PROCFS = "/proc/driver/nvidia";
  private static final String CAPABILITIES = PROCFS + "/capabilities";
  private static final Pattern VERSION =
      Pattern.compile("\\s(\\d{3,4}\\.\\d{1,4}(?:\\.\\d{1,4})?)\\s");
  private static final int READS_BETWEEN_INVENTORIES = 30;

  private final HostFiles files;

  // These files call into the driver and take its lock, so they are not read each second.
  private Map<String, NvidiaDriver.DriverGpu> gpus = Map.of();
  private Map<String, String> parameters = Map.of();
  private String inventoriedAs = "";
  private long reads;
  private volatile @Nullable String gpuBeingRead;

  public NvidiaDriverSource(HostFiles files) {
    this.files = files;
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
    return Cadence.ON_CHANGE;
  }

  @Override
  public Set<Change> changes() {
    return Set.of(Change.MODULES, Change.DEVICE_NODES);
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
  public NvidiaDriver read() throws IOException {
    boolean operator = isManagedByOperator(files);
    if (!files.exists(PROCFS) || !files.exists("/sys/module/nvidia")) {
      inventoriedAs = "";
      return new NvidiaDriver(
          false, null, List.of(), DeviceNodes.NONE, true, operator, new ImexChannels.Unsupported());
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
    }
    List<NvidiaDriver.DriverGpu> known = List.copyOf(gpus.values());
    var survey = new DeviceNodes.Survey(files);
    return new NvidiaDriver(
        true,
        version,
        known,
        NvidiaNodes.survey(files, survey, known, parameters, operator),
        !"0".equals(parameters.get("ModifyDeviceFiles")),
        operator,
        ImexChannels.read(files, survey.majors()));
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

  /**
   * How many GPU instances MIG has made on it. These folders show even while NVML does not work.
   */
  public static int migInstances(HostFiles files, NvidiaDriver.DriverGpu gpu) {
    return migInstances(files, "gpu" + gpu.minor());
  }

  private static int migInstances(HostFiles files, String folder) {
    return (int)
        files.optionalList(CAPABILITIES + "/" + folder + "/mig").stream()
            .filter(name -> name.matches("gi\\d+"))
            .count();
  }

  /** It reads no file that takes the driver's lock. */
  public static boolean hasMigInstances(HostFiles files) {
    return files.optionalList(CAPABILITIES).stream()
        .anyMatch(folder -> migInstances(files, folder) > 0);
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
