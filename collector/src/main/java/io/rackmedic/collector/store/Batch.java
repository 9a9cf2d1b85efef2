package io.rackmedic.collector.store;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.report.Span;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Changes that reach the disk together or not at all. */
public final class Batch {
  final Map<String, NodeState> nodes = new LinkedHashMap<>();
  final Map<String, Instant> lastHeard = new HashMap<>();
  final Map<String, Repair> repairs = new LinkedHashMap<>();
  final List<HistoryEntry> history = new ArrayList<>();

  final Set<String> removed = new LinkedHashSet<>();
  final Map<String, Capture> captures = new LinkedHashMap<>();
  final List<RecordingPart> recording = new ArrayList<>();
  final Map<String, OperationTable.Row> operations = new LinkedHashMap<>();
  final Map<Map.Entry<String, Instant>, Span> spans = new LinkedHashMap<>();
  final Map<String, Long> told = new HashMap<>();
  @Nullable AutomationSwitch automation;
  private long recordingBytes;

  record Capture(String node, Instant takenAt, AgentMessage.CapturePart part) {}

  public void put(AutomationSwitch state) {
    automation = state;
  }

  public void put(AcceptanceReport report) {
    AcceptanceReport.Summary summary = report.summary();
    operations.put(
        summary.id(),
        new OperationTable.Row(
            summary.id(),
            OperationTable.Kind.ACCEPTANCE,
            summary.startedAt(),
            summary.endedAt(),
            summary,
            report));
  }

  public void put(Rollout rollout) {
    Rollout.Summary summary = rollout.summary();
    operations.put(
        summary.id(),
        new OperationTable.Row(
            summary.id(),
            OperationTable.Kind.ROLLOUT,
            summary.startedAt(),
            summary.endedAt(),
            summary,
            rollout));
  }

  public void put(Span span) {
    spans.put(Map.entry(span.node(), span.beganAt()), span);
  }

  /** The position in the history up to which a receiver has been told. */
  public void told(String receiver, long position) {
    told.put(receiver, position);
  }

  public void remove(String node) {
    nodes.remove(node);
    removed.add(node);
  }

  public void add(String node, Instant takenAt, AgentMessage.CapturePart part) {
    captures.put(node + " " + part.index(), new Capture(node, takenAt, part));
  }

  public void put(NodeState node) {
    nodes.put(node.name(), node);
    lastHeard.remove(node.name());
  }

  public void put(Repair repair) {
    repairs.put(repair.id(), repair);
  }

  public void heard(String node, Instant at) {
    lastHeard.put(node, at);
  }

  public void add(HistoryEntry entry) {
    history.add(entry);
  }

  public void add(RecordingPart part) {
    recording.add(part);
    recordingBytes += part.content().length;
  }

  public List<RecordingPart> recording() {
    return Collections.unmodifiableList(recording);
  }

  public long recordingBytes() {
    return recordingBytes;
  }

  public void dropRecording() {
    recording.clear();
    recordingBytes = 0;
  }

  public List<HistoryEntry> history() {
    return Collections.unmodifiableList(history);
  }

  public boolean isEmpty() {
    return nodes.isEmpty()
        && lastHeard.isEmpty()
        && repairs.isEmpty()
        && history.isEmpty()
        && removed.isEmpty()
        && captures.isEmpty()
        && recording.isEmpty()
        && operations.isEmpty()
        && spans.isEmpty()
        && told.isEmpty()
        && automation == null;
  }
}
