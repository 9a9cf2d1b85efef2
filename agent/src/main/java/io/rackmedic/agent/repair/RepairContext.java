package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.ModulesSource;
import io.rackmedic.agent.repair.UndoStep.Absence;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * A host in the middle of a disruptive repair: whatever is stopped or unloaded here is put back
 * afterwards.
 */
record RepairContext(Host host, UndoLog undoLog, AgentServices services) {
  HostFiles files() {
    return host.files();
  }

  boolean has(String program) {
    return host.control().hasProgram(program);
  }

  Optional<String> lacks(String program, String packageName) {
    return has(program)
        ? Optional.empty()
        : Optional.of(program + " is not installed: it comes with " + packageName);
  }

  /** Why a script of the site's must not be run as root. */
  Optional<String> whyNotRun(String path) {
    try {
      var _ = host.control().trustedScript(path);
    } catch (IOException e) {
      return Optional.of("cannot run " + path + ": " + Texts.reason(e));
    }
    // A script may be executable for root alone, and anyone can ask what would be refused.
    return has(path) || !host.control().isPrivileged()
        ? Optional.empty()
        : Optional.of(path + " is not executable");
  }

  Step run(String program, String... arguments) {
    return host.control().run(program, List.of(arguments), Procedure.PROGRAM_DEADLINE);
  }

  /** What {@code systemctl is-active} has printed. */
  record UnitState(String word) {
    boolean isActive() {
      return word.equals("active");
    }

    /** False for a unit on its way up or down, and for a complaint in place of a state. */
    boolean isSettled() {
      return List.of("active", "inactive", "failed", "unknown").contains(word);
    }
  }

  UnitState stateOf(String unit) {
    return new UnitState(
        has("systemctl") ? run("systemctl", "is-active", unit).output().strip() : "unknown");
  }

  /** Stops those that are running. False, and a refusal, if one would not stop. */
  boolean stopServices(List<String> units, Transcript transcript) throws IOException {
    for (String unit : units) {
      if (!stopService(unit, Absence.NOTICED, transcript)) {
        return false;
      }
    }
    return true;
  }

  boolean stopService(String unit, Absence absence, Transcript transcript) throws IOException {
    if (!stateOf(unit).isActive()) {
      return true;
    }
    undoLog.push(absence, "systemctl", "start", unit);
    Step stop = transcript.add(run("systemctl", "stop", unit));
    if (!stop.succeeded()) {
      transcript.defer(unit + " would not stop: " + stop.output());
    }
    return stop.succeeded();
  }

  /**
   * Unloads those that are loaded, in this order. Not with "modprobe -r", which takes what they
   * depend on too.
   */
  boolean unload(List<String> modules, Transcript transcript) throws IOException {
    for (String module : loaded(modules)) {
      undoLog.push(Absence.NOTICED, "modprobe", module);
      if (!transcript.add(run("rmmod", module)).succeeded()) {
        return false;
      }
    }
    return true;
  }

  List<String> loaded(List<String> modules) throws IOException {
    return modules.stream().filter(new ModulesSource(files()).read().listed()::contains).toList();
  }
}
