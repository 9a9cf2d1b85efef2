package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.wire.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A harness for disruptive repairs: it has a systemd, notes what is run, and can kill the agent.
 */
final class RepairHarness {
  final AgentHarness harness = new AgentHarness(2, 2);
  final SimulatedHost host = harness.host;

  /** Every program that was started, but for those that only ask. */
  final List<String> ran = new ArrayList<>();

  final Set<String> unstoppable = new HashSet<>();

  private final Map<String, Service> services = new HashMap<>();
  private Consumer<String> watcher = _ -> {};

  private record Service(int pid, String process, String device) {}

  /** Nothing in the agent catches it, and no program starts after it. */
  private static final class Killed extends Error {
    private static final long serialVersionUID = 1;
  }

  RepairHarness() {
    host.control()
        .watch(launch -> {
          if (!launch.shown().matches(".*(is-active|--query-gpu|address show).*")) {
            watcher.accept(launch.shown());
            ran.add(launch.shown());
          }
        });
    host.control().installRunning("systemctl", launch -> Running.ended(systemctl(launch)));
  }

  private Step systemctl(Launch launch) {
    String unit = launch.arguments().getLast().replace(".service", "");
    switch (launch.arguments().getFirst()) {
      case "is-active" -> {
        return new Step(
            launch.shown(), isActive(unit) ? 0 : 3, isActive(unit) ? "active" : "inactive");
      }
      case "stop" -> {
        if (unstoppable.contains(unit)) {
          return new Step(launch.shown(), 1, "Job for " + unit + " canceled.");
        }
        if (!unit.endsWith(".timer")) {
          crash(unit);
        }
      }
      case "is-enabled" -> {
        return new Step(launch.shown(), 1, "");
      }
      case "start" -> start(services.get(unit));
      case "reboot" -> host.kernel().requestReboot();
      default -> throw new AssertionError(launch.shown());
    }
    return new Step(launch.shown(), 0, "");
  }

  void runService(String unit, String process, String device) {
    services.put(unit, new Service(500 + services.size(), process, device));
    start(services.get(unit));
  }

  private void start(Service service) {
    host.kernel().startProcess(service.pid(), service.process(), 0, service.device());
  }

  void crash(String unit) {
    host.kernel().endProcess(services.get(unit).pid());
  }

  boolean isActive(String unit) {
    return services.containsKey(unit) && host.files().exists("/proc/" + services.get(unit).pid());
  }

  /** Installs a hook that succeeds, and returns its path. */
  String hook(String name, Runnable effect) {
    String path = "/etc/rackmedic/hooks/" + name;
    host.files().put(path, "#!/bin/sh");
    host.control().install(path, _ -> effect.run());
    return path;
  }

  /** Does something just before each program that has this in its command. */
  void before(String command, Runnable effect) {
    watcher =
        shown -> {
          if (shown.contains(command)) {
            effect.run();
          }
        };
  }

  /** Orders an action, and kills the agent once it has run this many programs. */
  void killAfter(int programs, Action action) {
    killAt(_ -> ran.size() >= programs, action);
  }

  /** Orders an action, and kills the agent at the first program that has this in its command. */
  void killBefore(String command, Action action) {
    killAt(shown -> shown.contains(command), action);
  }

  private void killAt(Predicate<String> program, Action action) {
    var dead = new AtomicBoolean();
    watcher =
        shown -> {
          if (dead.get() || program.test(shown)) {
            dead.set(true);
            throw new Killed();
          }
        };
    assertThatThrownBy(() -> harness.order(action)).isInstanceOf(Killed.class);
    watcher = _ -> {};
    ran.clear();
  }

  /** A refusal that spends no attempt, is not expected to pass, and has touched nothing. */
  void assertRefuses(Action action, String reason) {
    assertThat(wouldRefuse()).containsEntry(action.type().word(), reason);
    assertThat(harness.start().order(action)).isEqualTo(ActionResult.refused(reason));
    assertThat(ran).isEmpty();
  }

  /** The site's own refusal, which has touched nothing. */
  void assertVetoes(Action action, String reason) {
    assertThat(wouldRefuse()).containsEntry(action.type().word(), reason);
    assertThat(harness.start().order(action)).isEqualTo(ActionResult.refused(reason).asVeto());
    assertThat(ran).isEmpty();
  }

  Map<String, String> wouldRefuse() {
    return new LocalCheck(harness.config, host.asHost(), harness, Optional.empty(), Map.of())
        .predictingRefusals()
        .check()
        .wouldRefuse();
  }

  String verdict() {
    return host.files().optionalText("/run/rackmedic/verdict").orElse("");
  }

  List<Event.Flapped> flaps() {
    return harness.events().stream()
        .filter(Event.Flapped.class::isInstance)
        .map(Event.Flapped.class::cast)
        .toList();
  }
}
