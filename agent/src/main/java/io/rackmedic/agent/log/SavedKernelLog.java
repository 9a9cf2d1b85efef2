package io.rackmedic.agent.log;

import io.rackmedic.agent.sense.CheckResult;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Judges the kernel's lines in a saved text. Each host is judged by itself, at any age. */
public final class SavedKernelLog {
  static final int MAX_HOSTS = 12_000;

  private final LogCatalogue catalogue;
  private final Consumer<Unread> unread;
  private final HostNames names = new HostNames();
  private final Map<String, HostLog> hosts = new HashMap<>();
  private long userSpaceLines;
  private boolean recognised;

  public SavedKernelLog(LogSettings settings, Consumer<Unread> unread) {
    this.catalogue = new LogCatalogue(settings);
    this.unread = unread;
  }

  /** Whether the line has the subject of a rule. It must be {@linkplain SavedLine#clean clean}. */
  public boolean take(String line) {
    JsonLine.unreadIn(line).ifPresent(unread);
    names.take(line);
    SavedLine saved = SavedLine.inClean(line).orElse(null);
    if (saved == null) {
      return false;
    }
    if (saved.runsOn()) {
      unread.accept(Unread.JOINED_MESSAGES);
    }
    if (saved.fromUserSpace() && !catalogue.drills()) {
      userSpaceLines += catalogue.match(LogLine.of(saved.message()), null).isPresent() ? 1 : 0;
    } else {
      take(saved, names.of(saved));
    }
    return true;
  }

  private void take(SavedLine line, String host) {
    if (hosts.size() >= MAX_HOSTS && !hosts.containsKey(host)) {
      unread.accept(Unread.TOO_MANY_HOSTS);
      return;
    }
    HostLog log = hosts.computeIfAbsent(host, _ -> new HostLog(catalogue));
    log.take(line);
    recognised |= log.isRecognised();
  }

  /** Looks whether the line has the form of a kernel log, which is slow. */
  public void tryToRecognise(String line) {
    recognised = recognised || SavedLine.looksLikeKernelLog(line);
  }

  public boolean isRecognised() {
    return recognised;
  }

  /** The host under whose heading the present line stands, as with {@code clush -b}. */
  public @Nullable String hostOfBlock() {
    return names.block().isEmpty() ? null : names.block();
  }

  public long userSpaceLines() {
    return userSpaceLines;
  }

  /** Ends the log, and judges it. */
  public void judge(CheckResult result) {
    hosts.forEach((host, log) ->
        log.findings()
            .forEach(finding -> result.raise(host.isEmpty() ? finding : finding.on(host))));
  }
}
