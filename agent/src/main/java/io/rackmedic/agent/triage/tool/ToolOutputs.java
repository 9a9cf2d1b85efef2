package io.rackmedic.agent.triage.tool;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.triage.paste.PastedLine;
import io.rackmedic.core.finding.BlindSpot;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Hands each line to the readers of the tools whose output may be under way on its host. */
public final class ToolOutputs {
  /** Begins the name of a host that is known only by srun's label. */
  private static final String TASK = "task ";

  /** Begins the name of a host that nothing names. Each command may have run on another. */
  private static final String COMMAND = "command ";

  private static final int MOST_HOSTS = 4_000;

  /** A reader is given no further lines after so many in a row that were not its own. */
  private static final int PATIENCE = 30;

  /** Nor after so many since its tool's last keyword: a job's lines can look like its fields. */
  private static final int LONGEST_OUTPUT = 10_000;

  private static final class Listener {
    final OutputReader reader;
    int patience;
    int linesLeft;

    Listener(Tool tool) {
      reader = tool.newReader();
    }

    void wake() {
      patience = PATIENCE;
      linesLeft = LONGEST_OUTPUT;
    }

    boolean take(String text) {
      if (patience == 0 || linesLeft == 0) {
        return false;
      }
      linesLeft--;
      boolean own = reader.take(text);
      patience = own ? PATIENCE : patience - 1;
      return own;
    }
  }

  private static final class OfHost {
    final Map<Tool, Listener> listeners = new EnumMap<>(Tool.class);
    final ToolMessages messages = new ToolMessages();
  }

  private final Map<String, OfHost> hosts = new LinkedHashMap<>();
  private long linesToListen;
  private long commands;
  private boolean tooManyHosts;

  /** Whether a tool's output may be under way. */
  public boolean isListening() {
    return linesToListen > 0;
  }

  public void beginCommand() {
    commands++;
  }

  /** Whether the line is a known tool's. */
  public boolean take(String line, @Nullable String hostOfBlock) {
    List<Tool> begun = Tool.ALL.in(line);
    ToolMessage message = ToolMessage.in(line);
    boolean isNews = !begun.isEmpty() || message != null;
    if (!isNews && linesToListen <= 0) {
      return false;
    }
    linesToListen--;
    PastedLine pasted = PastedLine.of(line, hostOfBlock);
    OfHost host = hostOf(pasted, isNews);
    if (host == null) {
      return false;
    }
    if (message != null) {
      host.messages.take(message, pasted.text());
    }
    begun.forEach(tool -> host.listeners.computeIfAbsent(tool, Listener::new).wake());
    boolean taken = false;
    for (Listener listener : host.listeners.values()) {
      taken |= listener.take(pasted.text());
    }
    if (taken) {
      // The lines of several hosts may be interleaved.
      linesToListen = (long) PATIENCE * hosts.size();
    }
    return taken || message != null;
  }

  private @Nullable OfHost hostOf(PastedLine line, boolean mayBeNew) {
    String unnamed = line.task() == null ? COMMAND + commands : TASK + line.task();
    String name = requireNonNullElse(line.host(), unnamed);
    if (mayBeNew && !hosts.containsKey(name)) {
      if (hosts.size() < MOST_HOSTS) {
        hosts.put(name, new OfHost());
      } else {
        tooManyHosts = true;
      }
    }
    return hosts.get(name);
  }

  /** Ends the text, and gives the names of the tools whose output it held. */
  public Set<String> judge(CheckResult result) {
    var sources = new TreeSet<String>();
    hosts.forEach((name, host) -> {
      var parts = new ArrayList<>(host.messages.judge());
      host.listeners.forEach((tool, listener) -> {
        var part = new CheckResult(tool.source());
        if (listener.reader.judge(part)) {
          parts.add(part);
        }
      });
      for (CheckResult part : parts) {
        sources.add(part.check());
        addOn(name.startsWith(COMMAND) ? "" : name, part, result);
      }
    });
    if (tooManyHosts) {
      result.cannotTell(
          null, "the tools' output is from more than " + MOST_HOSTS + " hosts; split it by host");
    }
    return sources;
  }

  private static void addOn(String host, CheckResult part, CheckResult result) {
    part.findings()
        .forEach(finding ->
            result.raise(
                host.isEmpty()
                    ? finding
                    : host.startsWith(TASK) ? finding.withRemark(host) : finding.on(host)));
    String prefix = host.isEmpty() ? "" : host + ": ";
    part.blindSpots()
        .forEach(spot ->
            result.cannotTell(new BlindSpot(spot.check(), spot.device(), prefix + spot.reason())));
  }
}
