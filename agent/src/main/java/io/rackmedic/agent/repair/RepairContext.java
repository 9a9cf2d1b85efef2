package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.ModulesSource;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Step;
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

  Step run(String program, String... arguments) {
    return host.control().run(program, List.of(arguments), Procedure.PROGRAM_DEADLINE);
  }

  boolean isActive(String unit) {
    return has("systemctl")
        && run("systemctl", "is-active", unit).output().strip().equals("active");
  }

  /** Whether systemd surely does not run the unit. It fails if systemd cannot say. */
  boolean isStopped(String unit) throws IOException {
    String state =
        has("systemctl") ? run("systemctl", "is-active", unit).output().strip() : "unknown";
    if (!List.of("active", "inactive", "failed", "unknown").contains(state)) {
      throw new IOException("systemctl does not say whether " + unit + " runs: " + state);
    }
    return !state.equals("active");
  }

  /** Stops those that are running. False, and a refusal, if one would not stop. */
  boolean stopServices(List<String> units, Transcript transcript) throws IOException {
    for (String unit : units) {
      if (isActive(unit)) {
        undoLog.push("systemctl", "start", unit);
        Step stop = transcript.add(run("systemctl", "stop", unit));
        if (!stop.succeeded()) {
          transcript.defer(unit + " would not stop: " + stop.output());
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Unloads those that are loaded, in this order. Not with "modprobe -r", which takes what they
   * depend on too.
   */
  boolean unload(List<String> modules, Transcript transcript) throws IOException {
    for (String module : loaded(modules)) {
      undoLog.push("modprobe", module);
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
