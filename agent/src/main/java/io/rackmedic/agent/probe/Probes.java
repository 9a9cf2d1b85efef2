package io.rackmedic.agent.probe;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Installers;
import io.rackmedic.agent.work.JobDetector;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.settings.TextFiles;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the site's scripts, and the survey of its software. Its methods block. */
public record Probes(ProbeSettings settings, Host host, Clock clock) {
  private static final Pattern CRASH =
      Pattern.compile(
          "Traceback \\(most recent|[Ss]yntax ?[Ee]rror|unbound variable|parameter not set");
  private static final Pattern STATUS = Pattern.compile("(?i)warn|crit");
  private static final Duration SURVEY_DEADLINE = Duration.ofMinutes(1);
  private static final Pattern FACT = Pattern.compile("(\\w[\\w.+-]{0,99})=(.*)");
  private static final int NAGIOS_UNKNOWN = 3;

  public List<String> names() {
    return host.files().optionalList(settings.folder());
  }

  /** One probe at an operator's order. Nobody knows what it loads, so the node must be idle. */
  public Procedure ordered(String name) {
    return new Procedure() {
      @Override
      public Optional<String> obstacle() throws IOException {
        if (!names().contains(name)) {
          return Optional.of(
              "there is no probe '"
                  + name
                  + "' in "
                  + settings.folder()
                  + (names().isEmpty() ? "" : ". " + Spelling.hint(name, names())));
        }
        return DeviceUsers.job(host, needsIdle(name));
      }

      @Override
      public void perform(Transcript transcript) {
        run(name, transcript);
      }
    };
  }

  /** The devices that no job may have open while it runs. */
  private Predicate<String> needsIdle(String name) {
    return settings.schedule().stream()
            .anyMatch(probe -> probe.name().equals(name) && probe.besideJobs())
        ? _ -> false
        : DeviceUsers.ALL;
  }

  /** One probe at its scheduled time. Empty if the node is not free for it, or did not stay so. */
  public Optional<TestResult> runIfFree(String name, BooleanSupplier mustYield) throws IOException {
    var yielded = new AtomicBoolean();
    var transcript =
        new Transcript(() -> {
          yielded.compareAndSet(false, mustYield.getAsBoolean());
          return yielded.get();
        });
    var jobs = new JobDetector(host, needsIdle(name), clock);
    try (Closeable lock =
        host.control().isPrivileged() ? host.control().tryLock().orElse(null) : () -> {}) {
      if (lock == null
          || Installers.running(host.files()).isPresent()
          || DeviceUsers.job(host, needsIdle(name)).isPresent()) {
        return Optional.empty();
      }
      run(name, transcript, jobs);
    }
    return yielded.get() || jobs.wasDisturbed()
        ? Optional.empty()
        : Optional.of(transcript.result().tests().getFirst());
  }

  public void run(String name, Transcript transcript) {
    run(name, transcript, new JobDetector(host, needsIdle(name), clock));
  }

  private void run(String name, Transcript transcript, JobDetector jobs) {
    String path = settings.folder() + "/" + name;
    try {
      Step step =
          shell(
              "exec \"$1\"",
              List.of(host.control().trustedScript(path)),
              settings.userOf(name),
              settings.deadline(),
              () -> jobs.mustStop(transcript));
      transcript.add(
          jobs.unlessDisturbed(
              judge(name, transcript.add(new Step(path, step.exitCode(), step.output())))));
    } catch (IOException e) {
      transcript.add(
          TestResult.of(
              TestKind.PROBE,
              name,
              TestVerdict.UNKNOWN,
              "cannot run " + path + ": " + Texts.reason(e)));
    }
  }

  private static TestResult judge(String name, Step step) {
    List<String> said =
        step.output().lines().takeWhile(line -> !line.equals(Launch.ERRORS_FOLLOW)).toList();
    List<String> stderr = step.output().lines().skip(said.size() + 1L).toList();
    // Python exits 1 when it crashes, and a shell 2, and neither is a verdict on the node.
    boolean crashed =
        !stderr.isEmpty()
            && (said.isEmpty()
                || (!STATUS.matcher(said.getFirst()).find()
                    && stderr.stream().anyMatch(CRASH.asPredicate())));
    TestVerdict verdict =
        switch (requireNonNullElse(step.exitCode(), NAGIOS_UNKNOWN)) {
          case 0 -> TestVerdict.PASSED;
          case 1 -> crashed ? TestVerdict.UNKNOWN : TestVerdict.DOUBTFUL;
          case 2 -> crashed ? TestVerdict.UNKNOWN : TestVerdict.FAILED;
          default -> TestVerdict.UNKNOWN;
        };
    // Nagios puts performance data after a bar.
    String summary =
        said.isEmpty() || (crashed && verdict == TestVerdict.UNKNOWN)
            ? "exit " + step.exitCode() + (stderr.isEmpty() ? "" : ": " + stderr.getLast())
            : said.getFirst().replaceFirst("\\|.*", "").strip();
    return new TestResult(
        TestKind.PROBE.word(),
        name,
        verdict,
        summary,
        Map.of(),
        facts(said.stream().skip(1)),
        null);
  }

  private static Map<String, String> facts(Stream<String> lines) {
    var facts = new TreeMap<String, String>();
    lines
        .map(FACT::matcher)
        .filter(Matcher::matches)
        .forEach(fact -> facts.put(fact.group(1), Texts.clip(fact.group(2).strip(), 200)));
    return facts;
  }

  /**
   * The versions of programs and packages, and the node's partitions, as {@link Traits} names them.
   * Empty if it could not be made.
   */
  public Optional<Map<String, String>> survey() {
    if (!host.control().hasProgram("bash")) {
      return Optional.empty();
    }
    Step step =
        shell(
            TextFiles.resource(Probes.class, "survey.sh"),
            List.of(
                String.join(" ", new TreeSet<>(settings.programs())),
                settings.packages().stream()
                    .map(Traits::packageName)
                    .sorted()
                    .collect(joining(" ")),
                host.files()
                    .value("/proc/sys/kernel/hostname")
                    .orElse("")
                    .replaceFirst("\\..*", "")),
            settings.user(),
            SURVEY_DEADLINE,
            () -> false);
    return step.succeeded()
        ? Optional.of(
            facts(step.output().lines().takeWhile(line -> !line.equals(Launch.ERRORS_FOLLOW))))
        : Optional.empty();
  }

  /**
   * Only a login shell has {@code module}. What it and the set-up print is kept off standard
   * output.
   */
  private Step shell(
      String script,
      List<String> arguments,
      @Nullable String user,
      Duration deadline,
      BooleanSupplier cancelRequested) {
    String preamble =
        settings.setup().isBlank()
            ? ""
            : "{ . /etc/profile; trap 'echo \"probes.setup failed at: $BASH_COMMAND\"; exit "
                + NAGIOS_UNKNOWN
                + "' ERR\n"
                + settings.setup()
                + "\n[ $? = 0 ] || { echo 'probes.setup failed'; exit "
                + NAGIOS_UNKNOWN
                + "; }; trap - ERR; } >&2\n";
    return host.control()
        .start(
            new Launch(
                "bash",
                Stream.concat(Stream.of("-c", preamble + script, "probe"), arguments.stream())
                    .toList(),
                deadline,
                Map.of(),
                true,
                new Launch.Confinement(user, settings.scratch())))
        .await(cancelRequested);
  }
}
