package io.rackmedic.agent.command;

import io.rackmedic.agent.burn.Burn;
import io.rackmedic.agent.burn.BurnKernel;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.probe.BurnProcedure;
import io.rackmedic.agent.probe.CopiesProcedure;
import io.rackmedic.agent.probe.GpuTestProcedure;
import io.rackmedic.agent.probe.NcclProcedure;
import io.rackmedic.agent.probe.Probes;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.cli.client.TestFollower;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Progress;
import io.rackmedic.cli.output.TestText;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Shares;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.settings.ProfileFile;
import io.rackmedic.runtime.settings.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The tests that need only one node, and so can also run here with no collector. */
abstract class NodeTestCommand implements Subcommand {
  private static final String HERE_OR_THERE =
      "A hostlist. Without it this node is tested, with no collector.";
  private static final String DRILL =
      "Plants one wrong bit, to show that the check catches it. Works only without NODES.";

  @Spec CommandSpec spec;
  @Mixin TargetOptions target = new TargetOptions();
  @Mixin Output output = new Output();

  final int remotely(TestRequest request) {
    return new TestFollower(target.api, spec.commandLine().getErr()).run(request, output);
  }

  final int here(TestKind kind, Function<Probes, Procedure> test) {
    Settings settings = AgentSettings.of(spec);
    Host host = Host.at(AgentSettings.root(settings));
    Procedure procedure =
        test.apply(new Probes(ScriptSettings.forCommand(settings), host, Clock.SYSTEM));
    String node = AgentCommand.shortHostName(host).orElse("this node");
    List<TestResult> results = run(kind, procedure, host.control());
    TestVerdict verdict = TestVerdict.worstOf(results);
    List<TestRun.Entry> entries =
        results.stream()
            .map(result -> new TestRun.Entry(node, result.endedAt(Clock.SYSTEM.now())))
            .toList();
    output.print(new Answer(entries, verdict), terminal -> new TestText(terminal).results(entries));
    return verdict.exitCode();
  }

  static void refuseDrill(boolean drill) {
    if (drill) {
      throw new BadInputException(
          "--drill works only on the node itself, because its false failure must stay out of the"
              + " node's history. Leave out NODES.");
    }
  }

  private record Answer(List<TestRun.Entry> results, TestVerdict verdict) {}

  /** Only root can take the lock that keeps the agent's repairs out meanwhile. */
  private List<TestResult> run(TestKind kind, Procedure procedure, HostControl control) {
    Optional<String> obstacle;
    var transcript = new Transcript(() -> false);
    try (Closeable lock = control.isPrivileged() ? control.tryLock().orElse(null) : () -> {};
        var _ = new Progress(spec.commandLine().getErr(), transcript::doing)) {
      obstacle =
          lock == null
              ? Optional.of("a repair or another test is running on the node")
              : procedure.obstacle();
      if (obstacle.isEmpty()) {
        procedure.perform(transcript);
      }
    } catch (IOException e) {
      obstacle = Optional.of(Texts.reason(e));
    }
    return obstacle
        .map(why -> List.of(TestResult.of(kind, "", TestVerdict.UNKNOWN, "not tested: " + why)))
        .orElseGet(() -> transcript.result().tests());
  }

  @Command(
      name = "gpu",
      description =
          "Test the memory, arithmetic and bandwidth of idle NVIDIA GPUs. It needs only the"
              + " driver.")
  static final class OfGpus extends NodeTestCommand {
    @Parameters(arity = "0..1", paramLabel = "NODES", description = HERE_OR_THERE)
    @Nullable String nodes;

    @Option(
        names = "--gpu",
        paramLabel = "PCI",
        split = ",",
        description = "Test only these GPUs, such as 0000:3b:00.0.")
    List<String> gpus = new ArrayList<>();

    @Option(
        names = "--level",
        paramLabel = "LEVEL",
        description = "quick (the default) or thorough, which takes a minute a GPU.")
    String level = "quick";

    @Option(
        names = "--memory",
        paramLabel = "SHARE",
        description = "How much of the free memory to test. Default: 90%%.")
    @Nullable String memory;

    @Option(
        names = "--drill",
        paramLabel = "CHECK",
        description =
            "memory or compute. Plants wrong data, to show that this check catches it. Works only"
                + " without NODES.")
    String drill = "none";

    @Override
    public Integer call() {
      var test =
          new Action.TestGpus(
              gpus.stream().map(Action.TestGpus::normalAddress).distinct().toList(),
              Word.parse(GpuLevel.class, level),
              memory == null ? Action.TestGpus.DEFAULT_SHARE : Shares.parse(memory));
      SelfTest.Drill wrongData = Word.parse(SelfTest.Drill.class, drill);
      if (nodes == null) {
        return here(TestKind.GPU, probes -> new GpuTestProcedure(test, probes, wrongData));
      }
      refuseDrill(wrongData != SelfTest.Drill.NONE);
      return remotely(
          new TestRequest(
              TestRequest.Kind.GPU,
              nodes,
              null,
              test.gpus(),
              null,
              test.level(),
              test.memoryShare(),
              null));
    }
  }

  @Command(
      name = "burn",
      description =
          "Load all of a node's idle NVIDIA GPUs at once with matrix products, and check every"
              + " result. It needs only the driver.")
  static final class OfBurn extends NodeTestCommand {
    @Parameters(arity = "0..1", paramLabel = "NODES", description = HERE_OR_THERE)
    @Nullable String nodes;

    @Option(names = "--for", paramLabel = "DURATION", description = "From 5s to 1d. Default: 3m.")
    String duration = "3m";

    @Option(
        names = "--gpu",
        paramLabel = "PCI",
        split = ",",
        description = "Burn only these GPUs, such as 0000:3b:00.0.")
    List<String> gpus = new ArrayList<>();

    @Option(
        names = "--kernel",
        paramLabel = "NAME",
        description =
            "wgmma, mma or fma. Default: the fastest that the GPU can run. Works only without"
                + " NODES.")
    @Nullable String kernel;

    @Option(names = "--drill", description = DRILL)
    boolean drill;

    @Override
    public Integer call() {
      Duration lasts = Durations.parse(duration);
      var test =
          new Action.TestBurn(
              gpus.stream().map(Action.TestGpus::normalAddress).distinct().toList(),
              lasts.toSeconds());
      String chosen = kernel == null ? Burn.FASTEST : Word.parse(BurnKernel.class, kernel).word();
      if (nodes == null) {
        return here(
            TestKind.BURN,
            probes ->
                new BurnProcedure(
                    probes.host(), probes.clock(), test.gpus(), lasts, chosen, drill));
      }
      refuseDrill(drill);
      if (kernel != null) {
        throw new BadInputException("--kernel works only on the node itself. Leave out NODES.");
      }
      return remotely(
          new TestRequest(TestRequest.Kind.BURN, nodes, null, test.gpus(), null, null, null, null)
              .lasting(duration));
    }
  }

  @Command(
      name = "copies",
      description =
          "Copy checked data between every two of a node's idle NVIDIA GPUs, and name the GPU whose"
              + " links are bad.")
  static final class OfCopies extends NodeTestCommand {
    @Parameters(arity = "0..1", paramLabel = "NODES", description = HERE_OR_THERE)
    @Nullable String nodes;

    @Option(names = "--drill", description = DRILL)
    boolean drill;

    @Override
    public Integer call() {
      if (nodes == null) {
        return here(
            TestKind.COPIES, probes -> new CopiesProcedure(probes.host(), probes.clock(), drill));
      }
      refuseDrill(drill);
      return remotely(TestRequest.of(TestRequest.Kind.COPIES, nodes));
    }
  }

  @Command(
      name = "nccl",
      description =
          "Run a checked all-reduce with the site's own NCCL, within idle nodes and across them,"
              + " and name the slow node.")
  static final class OfNccl extends NodeTestCommand {
    @Parameters(arity = "0..1", paramLabel = "NODES", description = HERE_OR_THERE)
    @Nullable String nodes;

    @Option(
        names = "--profile",
        paramLabel = "FILE",
        description =
            "A profile whose 'nccl' section gives the least speeds. Works only with NODES.")
    @Nullable Path profile;

    @Option(names = "--drill", description = DRILL)
    boolean drill;

    @Override
    public Integer call() {
      if (nodes != null) {
        refuseDrill(drill);
        return remotely(
            TestRequest.of(TestRequest.Kind.NCCL, nodes)
                .against(profile == null ? null : ProfileFile.checkedText(profile), null));
      }
      if (profile != null) {
        throw new BadInputException("The collector judges the speeds, so --profile needs NODES.");
      }
      return here(
          TestKind.NCCL, probes -> new NcclProcedure(new Action.TestNccl(null), probes, drill));
    }
  }

  @Command(name = "probe", description = "Run one of the site's probes.")
  static final class OfProbe extends NodeTestCommand {
    @Parameters(
        index = "0",
        paramLabel = "NAME",
        description = "The probe's file name in the node's probe folder.")
    String name;

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "NODES",
        description = "A hostlist. Without it the probe runs here, with no collector.")
    @Nullable String nodes;

    @Override
    public Integer call() {
      String probe = new Action.RunProbe(name).probe();
      return nodes == null
          ? here(TestKind.PROBE, probes -> probes.ordered(probe))
          : remotely(
              new TestRequest(
                  TestRequest.Kind.PROBE, nodes, null, List.of(), null, null, null, probe));
    }
  }
}
