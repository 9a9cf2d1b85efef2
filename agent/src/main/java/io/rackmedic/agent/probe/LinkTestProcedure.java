package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.JobDetector;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Runs perftest and ibping for one or both ends of a link. It measures; the collector judges. */
public final class LinkTestProcedure implements Procedure {

  private static final Duration RETRY_DELAY = Duration.ofMillis(250);
  private static final Duration PING_DEADLINE = Duration.ofSeconds(40);
  private static final Pattern NOBODY_LISTENS = Pattern.compile("Couldn't connect to \\S+:\\d+");

  private final Action.TestLink test;
  private final Host host;
  private final HostFiles files;
  private final HostControl control;
  private final JobDetector jobs;

  /** One end, and what it has shown so far. */
  private static final class Side {
    final LocalEnd local;
    final PortMonitor watch;
    TestResult result;

    Side(LocalEnd local, PortMonitor watch) {
      this.local = local;
      this.watch = watch;
      result =
          TestResult.of(TestKind.LINK, local.end().name(), TestVerdict.PASSED, "")
              .with("memory", local.gpuUuid() == null ? "host" : "gpu");
    }

    boolean isServer() {
      return local.end().server() == null;
    }

    boolean isPassing() {
      return result.verdict() == TestVerdict.PASSED;
    }
  }

  public LinkTestProcedure(Action.TestLink test, Host host, Clock clock) {
    this.host = host;
    this.jobs = new JobDetector(host, this::isTested, clock);
    this.test = test;
    this.files = host.files();
    this.control = host.control();
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    for (Perftest tool : Perftest.values()) {
      if (!control.hasProgram(tool.program)) {
        return Optional.of(tool.program + " is not installed: it comes with the package perftest");
      }
    }
    for (LinkEnd end : test.ends()) {
      if (files.value(LocalEnd.folder(end) + "state").isEmpty()) {
        return Optional.of("there is no port " + end.name() + " whose state can be read");
      }
    }
    return DeviceUsers.job(host, this::isTested);
  }

  /** A job on any GPU shares the bus with the adapters. */
  private boolean isTested(String deviceNode) {
    return DeviceUsers.GPUS.matcher(deviceNode).matches()
        || (deviceNode.matches("uverbs\\d+")
            && files
                .value("/sys/class/infiniband_verbs/" + deviceNode + "/ibdev")
                .map(device -> test.ends().stream().anyMatch(end -> end.device().equals(device)))
                .orElse(true));
  }

  @Override
  public void perform(Transcript transcript) {
    boolean gpuMemory =
        test.gpuMemory()
            && control
                .run(Perftest.WRITE_BANDWIDTH.program, List.of("--help"), PING_DEADLINE)
                .output()
                .contains("--use_cuda");
    var sides = new ArrayList<Side>();
    for (LinkEnd end : test.ends()) {
      sides.add(prepare(end, gpuMemory));
    }
    Optional<Side> server = sides.stream().filter(Side::isServer).findFirst();
    Optional<Side> client = sides.stream().filter(side -> !side.isServer()).findFirst();
    Optional<Running> pingServer = server.flatMap(this::servePings);
    try {
      for (Perftest tool : Perftest.values()) {
        if (sides.stream().allMatch(Side::isPassing)) {
          run(tool, server, client, transcript);
        }
        // Now the other end is known to be there, and it will wait for the next program.
        if (tool == Perftest.WRITE_BANDWIDTH && sides.stream().allMatch(Side::isPassing)) {
          client.ifPresent(side -> ping(side, transcript));
        }
      }
    } finally {
      pingServer.ifPresent(Running::stop);
    }
    sides.forEach(side -> transcript.add(jobs.unlessDisturbed(conclude(side))));
  }

  private Side prepare(LinkEnd end, boolean gpuMemory) {
    var watch = new PortMonitor(files, end);
    var side = new Side(new LocalEnd(end, null, null, false), watch);
    try {
      if (watch.inactive().isEmpty()) {
        var ready = new Side(LocalEnd.resolve(files, end, gpuMemory), watch);
        if (ready.local.gidIndex() == null) {
          ready.result = new FarEnd(control, end).addTo(ready.result);
        }
        return ready;
      }
      side.result =
          side.result.judged(TestVerdict.UNKNOWN, "the port was not active when the test began");
    } catch (IOException e) {
      side.result = side.result.judged(TestVerdict.UNKNOWN, Texts.reason(e));
    }
    return side;
  }

  private void run(
      Perftest tool, Optional<Side> server, Optional<Side> client, Transcript transcript) {
    Optional<Running> serving = server.map(side -> control.start(tool.launch(test, side.local)));
    client.ifPresent(side ->
        take(side, tool, transcript.add(connect(tool.launch(test, side.local), transcript))));
    boolean clientFailed = client.filter(side -> !side.isPassing()).isPresent();
    serving.ifPresent(running ->
        take(
            server.orElseThrow(),
            tool,
            transcript.add(running.await(() -> clientFailed || jobs.mustStop(transcript)))));
  }

  /**
   * The client does not wait for the server, and looking at the port would use up its one
   * connection.
   */
  private Step connect(Launch launch, Transcript transcript) {
    Step step = control.start(launch).await(() -> jobs.mustStop(transcript));
    for (Duration waited = Duration.ZERO;
        !step.succeeded()
            && NOBODY_LISTENS.matcher(step.output()).find()
            && waited.compareTo(Perftest.PEER_TIMEOUT) < 0
            && !jobs.mustStop(transcript);
        waited = waited.plus(RETRY_DELAY.multipliedBy(2))) {
      control.pause(RETRY_DELAY);
      step = control.start(launch).await(() -> jobs.mustStop(transcript));
    }
    return step;
  }

  private static void take(Side side, Perftest tool, Step step) {
    Optional<LinkTestResult> parsed = parse(step);
    // Some servers print no row of their own.
    if (step.succeeded() && (side.isServer() || parsed.filter(LinkTestResult::ok).isPresent())) {
      parsed
          .flatMap(row -> Optional.ofNullable(row.gbps() != null ? row.gbps() : row.usec()))
          .ifPresent(value -> side.result = side.result.with(tool.figure, value));
      return;
    }
    String problem =
        step.exitCode() == null && parsed.filter(LinkTestResult::blamesLink).isEmpty()
            ? step.output().lines().findFirst().orElse("it did not finish")
            : parsed
                .map(LinkTestResult::problem)
                .orElseGet(() ->
                    "exit "
                        + step.exitCode()
                        + ": "
                        + step.output().lines().reduce("", (_, last) -> last).strip());
    side.result =
        side.result.judged(
            parsed.filter(LinkTestResult::blamesLink).isPresent()
                ? TestVerdict.FAILED
                : TestVerdict.UNKNOWN,
            tool.program + ": " + problem);
  }

  private static Optional<LinkTestResult> parse(Step step) {
    var output = new LinkTestOutput();
    step.output().lines().forEach(output::take);
    return output.result();
  }

  private Optional<Running> servePings(Side side) {
    LinkEnd end = side.local.end();
    return side.isPassing() && side.local.gidIndex() == null && control.hasProgram("ibping")
        ? Optional.of(
            control.start(
                Launch.test(
                    "ibping",
                    List.of("-S", "-C", end.device(), "-P", Integer.toString(end.port())),
                    Duration.ofMinutes(5).plusSeconds(test.soakSeconds()),
                    Map.of())))
        : Optional.empty();
  }

  /** Data has just crossed the link, so no answer at all means that nothing answers pings there. */
  private void ping(Side side, Transcript transcript) {
    LinkEnd end = side.local.end();
    if (end.serverLid() == null) {
      return;
    }
    if (!control.hasProgram("ibping")) {
      side.result =
          side.result.with(
              TestResult.NOTE,
              "ibping is not installed: it comes with the package infiniband-diags");
      return;
    }
    Optional<LinkTestResult> pings =
        parse(
            transcript.add(
                control
                    .start(
                        Launch.test(
                            "ibping",
                            List.of(
                                "-c",
                                "20",
                                "-f",
                                "-C",
                                end.device(),
                                "-P",
                                Integer.toString(end.port()),
                                "-L",
                                end.serverLid().toString()),
                            PING_DEADLINE,
                            Map.of()))
                    .await(() -> jobs.mustStop(transcript))));
    side.result =
        pings
            .filter(LinkTestResult::blamesLink)
            .map(lost -> side.result.judged(TestVerdict.FAILED, "ibping: " + lost.problem()))
            .or(() ->
                pings
                    .map(LinkTestResult::usec)
                    .map(usec -> side.result.with(Figure.PING_LATENCY, usec)))
            .orElseGet(() ->
                side.result.with(
                    TestResult.NOTE,
                    "ibping got no answer; the other end may lack the package infiniband-diags"));
  }

  private TestResult conclude(Side side) {
    boolean soak = test.soakSeconds() > 0;
    Optional<String> fault = side.watch.fault(soak);
    if (fault.isPresent()) {
      return side.result.judged(TestVerdict.FAILED, fault.get()).with(TestResult.OWN_FAULT, "yes");
    }
    Optional<String> inactive = side.watch.inactive();
    if (inactive.isPresent()) {
      return side.result.judged(
          TestVerdict.UNKNOWN, inactive.get() + ": no subnet manager has configured it");
    }
    return soak
        ? side.watch
            .whyErrorsMayBeMissed()
            .map(why -> side.result.with(TestResult.NOTE, why))
            .orElse(side.result)
        : side.result;
  }
}
