package io.rackmedic.benchmarks;

import io.rackmedic.collector.fleet.AgentChannel;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A node of 8 GPUs and 8 ports that runs one job after another, and whose first repair cures it.
 */
final class ModelledNode {
  private static final int DEVICES = 8;
  private static final Set<String> MODULES =
      IntStream.range(0, 120)
          .mapToObj(module -> "module_" + Integer.toHexString(module * 7919))
          .collect(Collectors.toSet());

  final String name;
  boolean drained;

  private final ModelledMonth month;
  private final List<Gpu> gpus;
  private final List<Port> ports;
  private final Baseline baseline;
  private final Inventory inventory;
  private Connection connection;
  private Instant bootedAt;
  private Job job;
  private Finding fault;
  private String busyWith;
  private boolean knowsOfDrain;
  private long sequence;

  ModelledNode(ModelledMonth month, int number) {
    this.month = month;
    name = "gpu%04d".formatted(number);
    bootedAt = month.now().minus(Duration.ofDays(3));
    gpus =
        IntStream.range(0, DEVICES)
            .mapToObj(index ->
                new Gpu(
                    "0000:%d8:00.0".formatted(index + 1),
                    "nvidia",
                    "NVIDIA H100 80GB HBM3",
                    "sm_90",
                    "GPU-" + new UUID(month.random.nextLong(), month.random.nextLong()),
                    Long.toString(month.random.nextLong(1_000_000_000_000L, 2_000_000_000_000L)),
                    "96.00.74.00.01",
                    index,
                    80L << 30,
                    "nvidia"))
            .toList();
    ports =
        IntStream.range(0, DEVICES)
            .mapToObj(index ->
                new Port(
                    "mlx5_" + index,
                    1,
                    "ACTIVE",
                    "LinkUp",
                    BigDecimal.valueOf(400),
                    "InfiniBand",
                    number * DEVICES + index,
                    1,
                    "0000:%d9:00.0".formatted(index + 1),
                    "28.39.1002",
                    "a088:c203:%04x:%04x"
                        .formatted(month.random.nextInt(1 << 16), month.random.nextInt(1 << 16)),
                    null))
            .toList();
    Set<String> addresses = gpus.stream().map(Gpu::pci).collect(Collectors.toSet());
    Map<String, Integer> nvlinks =
        addresses.stream().collect(Collectors.toMap(pci -> pci, _ -> 18));
    inventory =
        new Inventory(
            gpus,
            ports,
            Map.of("kernel", "6.8.0-52-generic", "nvidia-driver", "580.65.06", "cuda", "13.0"),
            new Traits(
                addresses,
                true,
                nvlinks,
                MODULES,
                Map.of(Traits.CPUS, "224", Traits.ARCH, "x86_64")));
    baseline =
        new Baseline(
            0,
            addresses,
            ports.stream()
                .collect(
                    Collectors.toMap(
                        port -> port.pci() + "/1",
                        port -> new Baseline.KnownPort(port.name(), 400, 4, port.guid()))),
            Set.of("nvidia", "nvidia_uvm", "ib_umad"),
            nvlinks);
  }

  void start() {
    connect();
    nextJob();
  }

  /** Each lasts 2 to 6 hours, and the next comes within 10 minutes. */
  private void nextJob() {
    Duration length =
        drained ? Duration.ZERO : Duration.ofHours(2).plus(month.upTo(Duration.ofHours(4)));
    if (!drained) {
      job = month.newJob(length);
      report();
      month.after(
          length,
          () -> {
            job = null;
            report();
          });
    }
    month.after(length.plusSeconds(30).plus(month.upTo(Duration.ofMinutes(10))), this::nextJob);
  }

  SchedulerStatus status() {
    return SchedulerStatus.of(
        drained,
        null,
        true,
        job == null,
        job == null ? List.of() : List.of(job),
        SchedulerStatus.Power.ON,
        SchedulerStatus.Operands.NONE,
        null);
  }

  /**
   * Half of the faults need a reset of a GPU, a quarter a reboot, and a quarter a reset of a port.
   */
  void breakDown() {
    int device = month.random.nextInt(DEVICES);
    String pci = gpus.get(device).pci();
    fault =
        switch (month.random.nextInt(4)) {
          case 0 ->
              new Finding(
                  "port-down",
                  Severity.FAILED,
                  ports.get(device).name(),
                  null,
                  "its state is DOWN",
                  "Check the cable.",
                  "port-state");
          case 1 -> xid(pci, 79, "GPU has fallen off the bus").needing(Cure.REBOOT);
          default ->
              xid(pci, 119, "Timeout after 6s of waiting for RPC response from GSP")
                  .needing(Cure.RESET);
        };
    tell(new Event.Raised(fault));
  }

  private static Finding xid(String pci, int code, String text) {
    return new Finding(
        "gpu-xid",
        Severity.FAILED,
        pci,
        code,
        "NVRM: Xid (PCI:" + pci + "): " + code + ", " + text,
        "Reset the GPU, or reboot.",
        "kernel-log");
  }

  void beat() {
    say(new AgentMessage.Heartbeat(uptimeMillis()));
  }

  private void connect() {
    connection = new Connection();
    say(
        new AgentMessage.Hello(
            1,
            "benchmark",
            "boot-" + bootedAt.toEpochMilli(),
            "spool",
            Stream.of(ActionType.values()).map(ActionType::word).toList(),
            false));
    report();
  }

  private void carryOut(CollectorMessage.Order order) {
    Action action = order.action();
    busyWith = order.id();
    report();
    month.after(
        action.type().isTest() ? Duration.ofMinutes(3) : Duration.ofSeconds(30),
        () -> {
          busyWith = null;
          if (action.type().isDisruptive() && fault != null) {
            Finding cured = fault;
            fault = null;
            tell(new Event.Cleared(cured));
          }
          tell(
              new Event.Result(
                  order.id(),
                  new ActionResult(
                      ActionResult.Status.RAN,
                      "",
                      List.of(new Step(action.title(), 0, "done")),
                      results(action),
                      null)));
          if (action.type() == ActionType.REBOOT) {
            reboot();
          }
        });
  }

  private void reboot() {
    tell(new Event.Leaving());
    month.fleet.closed(name, connection);
    connection = null;
    bootedAt = month.now().plusSeconds(200);
    month.after(Duration.ofMinutes(4), this::connect);
  }

  private List<TestResult> results(Action action) {
    return switch (action) {
      case Action.TestGpus _ ->
          gpus.stream()
              .map(gpu -> TestResult.of(TestKind.GPU, gpu.pci(), TestVerdict.PASSED, "no error"))
              .toList();
      case Action.TestLink test ->
          test.ends().stream()
              .map(end ->
                  TestResult.of(TestKind.LINK, end.name(), TestVerdict.PASSED, "")
                      .with(Figure.WRITE_GBPS, 390)
                      .with(Figure.READ_GBPS, 390))
              .toList();
      default -> List.of();
    };
  }

  private void tell(Event event) {
    say(new AgentMessage.Numbered(++sequence, month.now(), event));
    report();
  }

  private void report() {
    say(
        new AgentMessage.Report(
            uptimeMillis(),
            new NodeReport(
                fault == null ? List.of() : List.of(fault),
                List.of(),
                inventory,
                baseline,
                List.of(),
                job == null
                    ? Map.of()
                    : Map.of("reboot", ActionResult.IN_USE + "python (pid " + job.id() + ")"),
                busyWith,
                job != null,
                knowsOfDrain ? List.of() : null,
                null)));
  }

  private long uptimeMillis() {
    return Duration.between(bootedAt, month.now()).toMillis();
  }

  private void say(AgentMessage message) {
    if (connection != null) {
      month.fleet.hear(name, connection, message);
    }
  }

  private final class Connection implements AgentChannel {
    @Override
    public void send(CollectorMessage message) {
      month.after(
          Duration.ofMillis(5),
          () -> {
            switch (message) {
              case CollectorMessage.Welcome welcome -> heed(welcome.guidance());
              case CollectorMessage.Guidance guidance -> heed(guidance);
              case CollectorMessage.Order order -> carryOut(order);
              default -> {}
            }
          });
    }

    private void heed(CollectorMessage.Guidance guidance) {
      knowsOfDrain = guidance.drain() != null;
      report();
    }

    @Override
    public void close(String reason) {
      throw new AssertionError(name + " was cut off: " + reason);
    }

    @Override
    public String address() {
      return "192.0.2.1";
    }

    @Override
    public SeriesTable readings() {
      return SeriesTable.EMPTY;
    }
  }
}
