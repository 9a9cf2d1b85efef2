package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.Conditions;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.collector.recording.Entry;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.collector.recording.NodeClocks;
import io.rackmedic.collector.recording.NodeSnapshot;
import io.rackmedic.collector.recording.NodeSnapshots;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.recording.RecordedInputs;
import io.rackmedic.collector.recording.SteadyNodes;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Watches the engine, and writes down what a replay needs to come to the same decisions. A tick or
 * a heartbeat gets an entry only if it changed something. The recorder itself changes nothing.
 */
final class Recorder {

  /** What one node may add between two snapshots, before compression. */
  static final long CHARACTERS_OF_A_NODE = 16 << 20;

  private static final Logger LOG = Logger.getLogger(Recorder.class.getName());

  /** A running test cannot be put in a snapshot, so one waits this long for the tests to end. */
  private static final Duration WAIT_FOR_TESTS = Duration.ofHours(6);

  private static final int SNAPSHOTS_OF_A_NODE = 50;
  private static final long MAX_UNSAVED_BYTES = 32 << 20;

  /** What one node has added since the last snapshot. */
  private static final class Usage {
    long characters;
    int snapshots;
  }

  private final FleetEngine engine;
  private final FleetEngine.Host host;
  private final Duration heartbeat;
  private final RecordingWriter writer;
  private final HeartbeatFilter heartbeats;
  private final Map<String, Usage> usage = new HashMap<>();
  private final Set<String> omitted = new HashSet<>();

  // Of the input that the engine is working on.
  private final List<PolicyStep> steps = new ArrayList<>();
  private final List<Entry.Id> ids = new ArrayList<>();

  private Duration snapshotEvery = Duration.ofDays(1);
  private Instant now;
  private Conditions conditions;
  private Instant snapshotAt;
  private @Nullable Entry idleTicks;
  private boolean switchHasMoved;
  private boolean isInterrupted;

  Recorder(
      FleetEngine engine,
      FleetEngine.Host host,
      PolicySettings settings,
      Duration heartbeat,
      Instant now,
      Conditions conditions) {
    this.engine = engine;
    this.host = host;
    this.heartbeat = heartbeat;
    this.writer = new RecordingWriter(settings);
    this.heartbeats = new HeartbeatFilter(heartbeat);
    this.now = now;
    this.conditions = conditions;
    this.snapshotAt = now;
  }

  /** Call it once the engine has its nodes. */
  void start() {
    guarded(() -> {
      snapshot(false);
      writer.packSomeOfSnapshot();
    });
  }

  void setSnapshotEvery(Duration period) {
    snapshotEvery = period;
  }

  /** A segment has one set of settings, so another begins. */
  void settingsChanged(PolicySettings settings) {
    writer.setSettings(settings);
    guarded(() -> snapshot(omitted.isEmpty()));
  }

  /** Call it before each input. */
  void begin(Instant moment, Conditions latest) {
    boolean timeHasJumped =
        moment.isBefore(now) || !latest.watchedSince().equals(conditions.watchedSince());
    boolean changed = !latest.equals(conditions);
    now = moment;
    conditions = latest;
    steps.clear();
    ids.clear();
    guarded(() -> {
      List<NodeClocks> quiet =
          heartbeats.takeQuiet(now, timeHasJumped).stream()
              .flatMap(name -> engine.find(name).stream())
              .map(NodeSnapshots::clocksOf)
              .toList();
      if (timeHasJumped || !quiet.isEmpty()) {
        write(Entry.of(now, null, new RecordedInput.FellQuiet(), quiet));
      }
      if (changed) {
        write(Entry.of(now, null, latest, List.of()));
      }
    });
  }

  void stepped(PolicyStep step) {
    if (!omitted.contains(step.node())) {
      steps.add(step);
      if (step.usedId() != null) {
        ids.add(new Entry.Id(step.node(), false, step.usedId()));
      }
    }
  }

  void testOpened(String nodes, String id) {
    ids.add(new Entry.Id(nodes, true, id));
  }

  /** Ends an input to one node, which it found in that state. */
  void endOfNode(NodeState before, Input input) {
    String node = before.name();
    boolean isHeartbeat = input instanceof Input.Heard(AgentMessage.Heartbeat _);
    guarded(() -> {
      if (omitted.contains(node)
          || (isHeartbeat
              && steps.size() == 1
              && heartbeats.passesOver(steps.getFirst(), conditions.watchedSince()))) {
        return;
      }
      RecordedInput recorded = RecordedInputs.of(input, before, host.address(node).orElse(""));
      Optional<NodeState> after = engine.find(node);
      if (after.isEmpty() || recorded instanceof RecordedInput.Disconnected) {
        heartbeats.remove(node);
      } else if (SteadyNodes.isSignOfLife(recorded) && after.get().lastHeard().equals(now)) {
        heartbeats.recorded(NodeSnapshots.clocksOf(after.get()));
      }
      write(entry(node, recorded, _ -> true));
    });
  }

  /** Ends an operator's input to the whole fleet. */
  void endOfCommand(RecordedInput input) {
    switchHasMoved |= input instanceof RecordedInput.Switched;
    guarded(() -> write(entry(null, input, PolicyStep::changedAnything)));
  }

  void endOfTests(boolean moved) {
    if (moved) {
      guarded(
          () -> write(entry(null, new RecordedInput.TestsAdvanced(), PolicyStep::changedAnything)));
    }
  }

  /**
   * Ends a tick, and takes a snapshot if one is due.
   *
   * @param moved whether it changed anything that is no node's
   */
  void endOfTick(boolean moved, boolean censusWasDue, boolean censusMoved) {
    // A stop excuses every treatment from standing still, which shows only in their clocks.
    Predicate<PolicyStep> matters = switchHasMoved ? _ -> true : PolicyStep::changedAnything;
    switchHasMoved = false;
    guarded(() -> {
      if (moved || censusMoved || steps.stream().anyMatch(matters)) {
        write(entry(null, new RecordedInput.Tick(censusMoved), matters));
      } else {
        countIdleTick(censusWasDue);
      }
    });
    Duration age = Duration.between(snapshotAt, now).abs();
    boolean isDue =
        isInterrupted
            ? conditions.storeWorks() && age.toMinutes() > 0
            : age.compareTo(snapshotEvery) >= 0;
    if (isDue
        && (engine.tests().isIdle() || age.compareTo(snapshotEvery.plus(WAIT_FOR_TESTS)) >= 0)) {
      boolean continues = !isInterrupted && omitted.isEmpty();
      isInterrupted = false;
      guarded(() -> snapshot(continues));
    }
    if (conditions.storeWorks()) {
      guarded(writer::packSomeOfSnapshot);
    }
  }

  /** Has the next commit store all that has been recorded, whether it decided anything or not. */
  void hurry() {
    guarded(this::writeIdleTicks);
    writer.hurry();
  }

  /** The collector is about to end, and has no time to spread a snapshot over. */
  void finish() {
    guarded(writer::packAllOfSnapshot);
    hurry();
  }

  /** Call it before each commit. */
  void writeTo(Batch batch) {
    if (batch.recordingBytes() > MAX_UNSAVED_BYTES) {
      LOG.warning(
          "Too much of the recording is unsaved, so it will have a gap until the database works");
      batch.dropRecording();
      interrupt();
    }
    if (writer.isOverdue(now)) {
      hurry();
    }
    guarded(() -> writer.writeTo(batch, now));
  }

  private void countIdleTick(boolean census) {
    var ticks =
        idleTicks != null && idleTicks.input() instanceof RecordedInput.IdleTicks earlier
            ? new RecordedInput.IdleTicks(
                earlier.first(), earlier.count() + 1, census || earlier.census())
            : new RecordedInput.IdleTicks(now, 1, census);
    idleTicks = Entry.of(now, null, ticks, List.of());
  }

  private void writeIdleTicks() {
    if (idleTicks != null) {
      writer.add(idleTicks);
      idleTicks = null;
    }
  }

  private Entry entry(@Nullable String node, RecordedInput input, Predicate<PolicyStep> matters) {
    var clocks = new ArrayList<NodeClocks>();
    var before = new ArrayList<NodeSnapshot>();
    var after = new ArrayList<NodeSnapshot>();
    steps.stream()
        .collect(Collectors.groupingBy(PolicyStep::node, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(ofNode -> ofNode.stream().anyMatch(matters))
        .forEach(ofNode -> {
          PolicyStep first = ofNode.getFirst();
          PolicyStep last = ofNode.getLast();
          clocks.add(NodeSnapshots.clocksOf(first.before()));
          if (first.viewBefore() != null && isCalmer(first.viewBefore(), last.view())) {
            snapshotOf(first.before()).ifPresent(before::add);
          }
          if (first.viewBefore() != null && isCalmer(last.view(), first.viewBefore())) {
            snapshotOf(last.after()).ifPresent(after::add);
          }
        });
    List<Decision> decisions = steps.stream().flatMap(step -> step.decisions().stream()).toList();
    return new Entry(now, node, input, clocks, List.copyOf(ids), decisions, before, after);
  }

  /** Where one trouble ends or the next begins, a replay can take a node up again. */
  private static boolean isCalmer(NodeView one, NodeView other) {
    return Decision.isAtRest(one)
        && (!Decision.isAtRest(other) || one.faults().size() < other.faults().size());
  }

  private Optional<NodeSnapshot> snapshotOf(NodeState node) {
    return usageOf(node.name()).snapshots++ < SNAPSHOTS_OF_A_NODE
        ? Optional.of(NodeSnapshots.of(node))
        : Optional.empty();
  }

  private Usage usageOf(String node) {
    return usage.computeIfAbsent(node, _ -> new Usage());
  }

  private void write(Entry entry) {
    writeIdleTicks();
    int characters = writer.add(entry);
    for (NodeClocks changed : entry.clocks()) {
      Usage used = usageOf(changed.node());
      used.characters += characters / entry.clocks().size();
      if (used.characters > CHARACTERS_OF_A_NODE && omitted.add(changed.node())) {
        LOG.warning(
            changed.node()
                + " changes so often that it is left out of the recording for up to a day");
        heartbeats.remove(changed.node());
        writer.add(Entry.of(now, changed.node(), new RecordedInput.Omitted(), List.of()));
      }
    }
  }

  private void snapshot(boolean continues) {
    writeIdleTicks();
    snapshotAt = now;
    usage.clear();
    omitted.clear();
    List<NodeState> nodes = List.copyOf(engine.all());
    var addresses = new HashMap<String, String>();
    nodes.forEach(node ->
        host.address(node.name()).ifPresent(address -> addresses.put(node.name(), address)));
    writer.beginSegment(
        new FleetSnapshot(
            now,
            continues,
            heartbeat.toMillis(),
            conditions,
            addresses,
            heartbeats.steadyNodes(),
            engine.shared()),
        nodes);
  }

  /** Nothing more is recorded until the next snapshot, which is taken soon. */
  private void interrupt() {
    isInterrupted = true;
    idleTicks = null;
    writer.discard();
    heartbeats.takeQuiet(now, true);
  }

  /** An error here costs a gap in the recording, and never a decision. */
  private void guarded(Runnable work) {
    try {
      if (!isInterrupted) {
        work.run();
      }
    } catch (RuntimeException e) {
      LOG.log(Level.SEVERE, "Internal error; the recording will have a gap", e);
      interrupt();
    }
  }
}
