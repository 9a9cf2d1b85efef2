package io.rackmedic.core.action;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.NcclGroup;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.PciAddress;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Everything that a collector can ask of an agent. Arguments are typed: never a command line. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "name")
public sealed interface Action {
  ActionType type();

  /** The argument, as a person would say it. */
  default String target() {
    return "";
  }

  /** As in {@code load-module nvidia_uvm}. Equal actions have equal titles. */
  default String title() {
    return (type().word() + " " + target()).strip();
  }

  /** Whether links may train again after it, and so need their grace. */
  default boolean disturbsLinks() {
    return switch (this) {
      case LoadModule(KernelModule module) -> module.drivesHardware();
      case StartService(Service service) -> service == Service.NVIDIA_FABRICMANAGER;
      case RestartOpensm _,
          BringUpInterface _,
          ResetPort _,
          RestartOpenibd _,
          ResetGpu _,
          ReloadGpuDriver _,
          RunScript _,
          Reboot _ ->
          true;
      case MakeDeviceNodes _,
          TestLink _,
          TestGpus _,
          TestBurn _,
          TestCopies _,
          TestNccl _,
          RunProbe _,
          SaveCapture _,
          RestartDevicePlugin _,
          RestartKubelet _,
          PowerCycle _ ->
          false;
    };
  }

  /** No such name can lead out of its folder. */
  private static void requireFileName(String name, String what) {
    if (!name.matches("\\w[\\w.-]{0,39}")) {
      throw new BadInputException(
          "'%s' is not a %s's name. Use up to 40 letters, digits, '.', '_' and '-'."
              .formatted(Texts.clip(name, 60), what));
    }
  }

  /** Loads a kernel module. */
  @JsonTypeName("load-module")
  record LoadModule(KernelModule module) implements Action {
    @Override
    public ActionType type() {
      return ActionType.LOAD_MODULE;
    }

    @Override
    public String target() {
      return module.word();
    }
  }

  /** Makes the family's missing device nodes and replaces its wrong ones. */
  @JsonTypeName("make-device-nodes")
  record MakeDeviceNodes(DeviceFamily family) implements Action {
    @Override
    public ActionType type() {
      return ActionType.MAKE_DEVICE_NODES;
    }

    @Override
    public String target() {
      return family.word();
    }
  }

  /** Brings up an IPoIB interface that has an address. */
  @JsonTypeName("bring-up-interface")
  record BringUpInterface(String networkInterface) implements Action {
    static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,14}");

    public BringUpInterface {
      if (!NAME.matcher(networkInterface).matches()) {
        throw new BadInputException("That is not the name of a network interface.");
      }
    }

    @Override
    public ActionType type() {
      return ActionType.BRING_UP_INTERFACE;
    }

    @Override
    public String target() {
      return networkInterface;
    }
  }

  /** Starts an enabled daemon that has died. */
  @JsonTypeName("start-service")
  record StartService(Service service) implements Action {
    @Override
    public ActionType type() {
      return ActionType.START_SERVICE;
    }

    @Override
    public String target() {
      return service.word();
    }
  }

  /** Restarts the subnet manager, on a host that is set up to run it. */
  @JsonTypeName("restart-opensm")
  record RestartOpensm() implements Action {
    @Override
    public ActionType type() {
      return ActionType.RESTART_OPENSM;
    }
  }

  /**
   * Runs this node's side of a link test, or both sides.
   *
   * @param tcpPort on which the ends find each other
   * @param soakSeconds for how long traffic stays on the cable; 0 for a short test
   * @param gpuMemory whether to use a GPU's memory where that can be done
   */
  @JsonTypeName("test-link")
  record TestLink(List<LinkEnd> ends, int tcpPort, int soakSeconds, boolean gpuMemory)
      implements Action {
    public static final Duration MAX_SOAK = Duration.ofHours(12);

    public TestLink {
      long servers = ends.stream().filter(end -> end.server() == null).count();
      if (ends.isEmpty()
          || servers > 1
          || ends.size() - servers > 1
          || tcpPort < 1024
          || tcpPort > 65_535
          || soakSeconds < 0
          || soakSeconds > MAX_SOAK.toSeconds()) {
        throw new IllegalArgumentException("that is not a link test");
      }
    }

    @Override
    public ActionType type() {
      return ActionType.TEST_LINK;
    }

    @Override
    public String target() {
      return ends.stream().map(LinkEnd::name).distinct().collect(joining(" "));
    }
  }

  /**
   * Runs the GPU self-test.
   *
   * @param gpus PCI addresses; none means all
   * @param memoryShare how much of each GPU's free memory to test
   */
  @JsonTypeName("test-gpus")
  record TestGpus(List<String> gpus, GpuLevel level, double memoryShare) implements Action {
    public static final double DEFAULT_SHARE = 0.9;

    public TestGpus {
      requireAddresses(gpus);
      if (!(memoryShare > 0 && memoryShare <= 1)) {
        throw new BadInputException("The share of memory must be above 0 and at most 100%.");
      }
    }

    static void requireAddresses(List<String> gpus) {
      if (gpus.size() > 64 || !gpus.stream().allMatch(PciAddress::isValid)) {
        throw new BadInputException("Name a GPU by its PCI address, as in 0000:3b:00.0.");
      }
    }

    /** nvidia-smi writes addresses in capitals with a longer domain, and lspci with none. */
    public static String normalAddress(String typed) {
      return typed
          .toLowerCase(Locale.ROOT)
          .replaceFirst("^0000(?=\\w{4}:)", "")
          .replaceFirst("^(?=\\w\\w:\\w\\w\\.)", "0000:");
    }

    @Override
    public ActionType type() {
      return ActionType.TEST_GPUS;
    }

    @Override
    public String target() {
      return String.join(" ", gpus);
    }
  }

  /**
   * Loads GPUs all at once with checked matrix products.
   *
   * @param gpus PCI addresses; none means all
   */
  @JsonTypeName("test-burn")
  record TestBurn(List<String> gpus, long seconds) implements Action {
    public static final Duration USUAL = Duration.ofMinutes(3);
    public static final Duration SHORTEST = Duration.ofSeconds(5);
    public static final Duration LONGEST = Duration.ofHours(24);

    public TestBurn {
      TestGpus.requireAddresses(gpus);
      if (seconds < SHORTEST.toSeconds() || seconds > LONGEST.toSeconds()) {
        throw new BadInputException(
            "A burn lasts from "
                + Durations.format(SHORTEST)
                + " to "
                + Durations.format(LONGEST)
                + ".");
      }
    }

    @Override
    public ActionType type() {
      return ActionType.TEST_BURN;
    }

    @Override
    public String target() {
      return String.join(" ", gpus);
    }
  }

  /** Copies checked data between every two GPUs of the node. */
  @JsonTypeName("test-copies")
  record TestCopies() implements Action {
    @Override
    public ActionType type() {
      return ActionType.TEST_COPIES;
    }
  }

  /**
   * Runs a checked all-reduce on all of the node's GPUs.
   *
   * @param group absent for the node alone: over NVLink, and then through its adapters
   */
  @JsonTypeName("test-nccl")
  record TestNccl(@Nullable NcclGroup group) implements Action {
    @Override
    public ActionType type() {
      return ActionType.TEST_NCCL;
    }
  }

  /** Runs one of the scripts that the site has put on the node. */
  @JsonTypeName("run-probe")
  record RunProbe(String probe) implements Action {
    public RunProbe {
      requireFileName(probe, "probe");
    }

    @Override
    public ActionType type() {
      return ActionType.RUN_PROBE;
    }

    @Override
    public String target() {
      return probe;
    }
  }

  /**
   * Takes InfiniBand ports down and lets them train again. Each is named as in {@code mlx5_0/1}.
   */
  @JsonTypeName("reset-port")
  record ResetPort(List<String> ports) implements Action {
    private static final Pattern PORT = Pattern.compile("\\w[\\w.-]{0,63}/[1-9]\\d?");

    public ResetPort {
      if (ports.isEmpty() || ports.size() > 64 || !ports.stream().allMatch(ResetPort::isPort)) {
        throw new BadInputException("Name the ports to reset, as in mlx5_0/1.");
      }
    }

    public static boolean isPort(String text) {
      return PORT.matcher(text).matches();
    }

    @Override
    public ActionType type() {
      return ActionType.RESET_PORT;
    }

    @Override
    public String target() {
      return String.join(" ", ports);
    }
  }

  /** Restarts the RDMA stack; with no openibd, reloads its drivers. */
  @JsonTypeName("restart-openibd")
  record RestartOpenibd() implements Action {
    @Override
    public ActionType type() {
      return ActionType.RESTART_OPENIBD;
    }
  }

  /**
   * Resets NVIDIA GPUs.
   *
   * @param gpus PCI addresses; none means all
   */
  @JsonTypeName("reset-gpu")
  record ResetGpu(List<String> gpus) implements Action {
    public ResetGpu {
      TestGpus.requireAddresses(gpus);
    }

    @Override
    public ActionType type() {
      return ActionType.RESET_GPU;
    }

    @Override
    public String target() {
      return String.join(" ", gpus);
    }
  }

  /** Unloads NVIDIA's modules and loads those that are on disk. */
  @JsonTypeName("reload-gpu-driver")
  record ReloadGpuDriver() implements Action {
    @Override
    public ActionType type() {
      return ActionType.RELOAD_GPU_DRIVER;
    }
  }

  /**
   * Runs, as root, one of the scripts that the site has put on the node for rollouts.
   *
   * @param seconds after which it is killed
   */
  @JsonTypeName("run-script")
  record RunScript(String script, long seconds) implements Action {
    public static final Duration USUAL = Duration.ofMinutes(30);
    private static final Duration LONGEST = Duration.ofHours(6);

    public RunScript {
      requireFileName(script, "script");
      if (seconds < 1 || seconds > LONGEST.toSeconds()) {
        throw new BadInputException(
            "A script's deadline is from 1s to " + Durations.format(LONGEST) + ".");
      }
    }

    public String path() {
      return "/etc/rackmedic/scripts/" + script;
    }

    @Override
    public ActionType type() {
      return ActionType.RUN_SCRIPT;
    }

    @Override
    public String target() {
      return script;
    }
  }

  /** Sends the collector the evidence that a reboot would destroy. */
  @JsonTypeName("save-capture")
  record SaveCapture() implements Action {
    @Override
    public ActionType type() {
      return ActionType.SAVE_CAPTURE;
    }
  }

  /** Reboots the node cleanly. */
  @JsonTypeName("reboot")
  record Reboot() implements Action {
    @Override
    public ActionType type() {
      return ActionType.REBOOT;
    }
  }

  /**
   * Has the node's BMC switch it off and on again. The collector does that. An agent that is
   * connected is asked first, and only makes the node ready, or refuses.
   */
  @JsonTypeName("power-cycle")
  record PowerCycle() implements Action {
    @Override
    public ActionType type() {
      return ActionType.POWER_CYCLE;
    }
  }

  /** Has Kubernetes start the node's GPU device plugin anew. No agent is asked. */
  @JsonTypeName("restart-device-plugin")
  record RestartDevicePlugin() implements Action {
    @Override
    public ActionType type() {
      return ActionType.RESTART_DEVICE_PLUGIN;
    }
  }

  /** Restarts the kubelet, which running pods survive. */
  @JsonTypeName("restart-kubelet")
  record RestartKubelet() implements Action {
    @Override
    public ActionType type() {
      return ActionType.RESTART_KUBELET;
    }
  }
}
