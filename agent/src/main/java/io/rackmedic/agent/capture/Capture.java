package io.rackmedic.agent.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.kernel.ModuleFiles;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.ToolReadings;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.KnownHost;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Version;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/** Takes a check while recording all that it reads, and writes that as a zip archive. */
public final class Capture {
  private static final List<String> BACKGROUND =
      List.of(
          "/etc/os-release",
          "/proc/version",
          ModuleFiles.COMMAND_LINE,
          "/proc/sys/kernel/tainted",
          "/proc/driver/nvidia/version",
          "/sys/class/dmi/id/sys_vendor",
          "/sys/class/dmi/id/product_name",
          "/sys/class/dmi/id/product_serial",
          "/sys/class/dmi/id/bios_version");
  // By name, because some files beside them have side effects.
  private static final List<String> PCI_BACKGROUND =
      List.of(
          "subsystem_vendor",
          "subsystem_device",
          "revision",
          "numa_node",
          "current_link_speed",
          "max_link_speed",
          "aer_dev_correctable",
          "aer_dev_nonfatal",
          "aer_dev_fatal");

  private Capture() {}

  /**
   * How much goes in.
   *
   * @param mostLogBytes of the kernel log's end
   */
  public record Extent(boolean mask, int mostLogBytes) {
    public static Extent whole(boolean mask) {
      return new Extent(mask, 32 << 20);
    }
  }

  /** Returns the verdict, which the archive also holds as {@code check.json}. */
  public static LocalCheck.Result write(
      OutputStream out,
      AgentConfig config,
      Host host,
      Clock clock,
      Optional<String> agentState,
      Extent extent)
      throws IOException {
    return write(out, config, host, clock, agentState, null, extent);
  }

  /** With the readings of the BMC and the cables that the agent has, in place of new ones. */
  public static LocalCheck.Result write(
      OutputStream out,
      AgentConfig config,
      Host host,
      Clock clock,
      Optional<String> agentState,
      @Nullable ToolReadings tools,
      Extent extent)
      throws IOException {
    boolean mask = extent.mask();
    var recorder = new RecordingHost(host, extent.mostLogBytes());
    var check =
        new LocalCheck(config, recorder.asHost(), clock, agentState, Map.of()).withTools(tools);
    LocalCheck.Result result = check.check();
    addBackground(recorder, result);
    Redaction.apply(recorder);
    Redaction.reduceMounts(recorder, config.rules().mountsOrDefault(), mask);

    Masking masking = mask ? new Masking(recorder, check.tools()) : null;
    UnaryOperator<String> text = masking == null ? UnaryOperator.identity() : masking::text;
    var manifest =
        new Manifest(
            Manifest.FORMAT,
            Version.current(),
            clock.now(),
            mask,
            host.control().isPrivileged(),
            recorder.contents.size(),
            config.rules(),
            recorder.statuses,
            recorder.links,
            recorder.unreadable,
            recorder.sample,
            agentState.map(state -> mask ? withoutNames(state) : state).orElse(null),
            check.hangs(),
            check.tools());
    var entries = new TreeMap<String, byte[]>();
    entries.put(Manifest.NAME, text.apply(Json.pretty(manifest)).getBytes(UTF_8));
    recorder.contents.forEach((path, bytes) ->
        entries.put(
            Manifest.ROOT + path.replace("/../", Manifest.PARENT),
            masking == null ? bytes : masking.file(path, bytes)));
    // From the archive's own files, so that it holds nothing that masking has taken out.
    entries.put(
        "check.json",
        Json.pretty(CaptureReader.open(entries, "the new capture").check()).getBytes(UTF_8));

    try (var zip = new ZipOutputStream(out)) {
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
    }
    return result;
  }

  /** Without any serial number. A hold still counts, without its author and reason. */
  private static String withoutNames(String agentState) {
    try {
      AgentState whole = Json.read(agentState, AgentState.class);
      AgentState state =
          whole
              .withScripts(whole.scriptsOrEmpty().verdictsOnly())
              .withTools(ToolReadings.NONE)
              .withBaseline(whole.baseline().withKnownGpus(null).withHost(KnownHost.EMPTY));
      return Json.write(
          state.withHold(
              state.hold() == null ? null : new Hold("masked", "masked", state.hold().until())));
    } catch (MalformedException e) {
      return "";
    }
  }

  /** What a vendor asks for and no check needs. */
  private static void addBackground(RecordingHost recorder, LocalCheck.Result result) {
    BACKGROUND.forEach(recorder::optionalText);
    Stream.concat(
            result.gpus().stream().map(Gpu::pci),
            result.ports().stream().flatMap(port -> Stream.ofNullable(port.pci())))
        .distinct()
        .forEach(address ->
            PCI_BACKGROUND.forEach(
                file -> recorder.optionalText(PciBus.DEVICES + address + "/" + file)));
    result
        .ports()
        .forEach(
            port -> recorder.optionalText("/sys/class/infiniband/" + port.device() + "/board_id"));
  }
}
