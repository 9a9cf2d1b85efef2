package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.app.simulation.FakeScheduler;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.scheduler.LeaseCheckingScheduler;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Controls;
import io.rackmedic.collector.store.Copy;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.Election;
import io.rackmedic.collector.store.HistoryFilter;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.Lease;
import io.rackmedic.collector.store.NodeDocuments;
import io.rackmedic.collector.store.RecordingPart;
import io.rackmedic.collector.store.RecordingReader;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What both stores must do. */
public abstract class StoreContract implements Clock {
  static final Instant NOW = Instant.parse("2026-06-01T00:00:00Z");
  private static final String ODD = "'; -- \0 \\ % \uD83D\uDD25 ü";

  private static final byte[] BYTES = {0, '1', '\\', (byte) 0xff, 0};

  private static final JobRun RUNNING_TASK =
      new JobRun("41_2", "43", ODD, JobRun.State.RUNNING, "a,b", NOW.minusSeconds(9), null);

  @TempDir Path folder;
  DataSource database;
  Duration elapsed = Duration.ZERO;
  final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** A new one each time, with the latest schema. */
  abstract DataSource create() throws Exception;

  @BeforeEach
  void open() throws Exception {
    database = create();
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @Override
  public Instant now() {
    return NOW;
  }

  @Override
  public Duration monotonic() {
    return elapsed;
  }

  <T extends AutoCloseable> T kept(T resource) {
    opened.push(resource);
    return resource;
  }

  private SqlJournal journal() {
    return kept(new SqlJournal(database, NOW));
  }

  public static HistoryEntry entry(String node, Instant at, String summary) {
    return HistoryEntry.note(node, at, HistoryEntry.Type.FLAPPED, summary);
  }

  public static Repair repair(String id, String node, Instant at) {
    return new Repair(
        id,
        node,
        new Action.Reboot(),
        List.of(),
        "boot",
        1,
        at,
        null,
        List.of(),
        null,
        null,
        "",
        null,
        null);
  }

  static Batch batch(HistoryEntry... entries) {
    var batch = new Batch();
    Stream.of(entries).forEach(batch::add);
    return batch;
  }

  private List<String> summaries(DataSource source, String job) {
    return kept(new HistoryReader(source))
        .history(new HistoryFilter(Set.of(), job, null, null, Set.of()), Long.MAX_VALUE, 1000)
        .history()
        .stream()
        .map(HistoryEntry::summary)
        .toList();
  }

  private void fill(SqlJournal journal) {
    Batch batch =
        batch(
            entry("a", NOW, "first").during(List.of("41_2")),
            entry("b", NOW, ODD),
            entry("a", NOW, "third"));
    Stream.of("a", "b").forEach(node -> batch.put(NodeState.unseen(node, NOW)));
    batch.heard("b", NOW.plusSeconds(5));
    batch.put(repair("1", "a", NOW).ended(Outcome.REPAIRED, ODD, NOW));
    batch.put(repair("2", "b", NOW));
    batch.add("a", NOW, new AgentMessage.CapturePart("2", 1, 2, "BBQA"));
    batch.add("a", NOW, new AgentMessage.CapturePart("2", 0, 2, "UEsD"));
    batch.put(new AutomationSwitch(false, "ada", ODD, NOW));
    addSegment(batch, 0, NOW, 2);
    journal.commit(batch);
    journal.saveJobRuns(List.of(RUNNING_TASK));
    journal.saveJobRuns(List.of(RUNNING_TASK.endingAt(NOW)));
    journal.save(new StoredToken(Role.ADMIN, "initial", "old", NOW));
    journal.save(new StoredToken(Role.ADMIN, "initial", "hash", NOW));
  }

  private static void addSegment(Batch batch, int segment, Instant at, int entries) {
    batch.add(new RecordingPart(RecordingPart.Kind.SETTINGS, 0, 0, 1, at, BYTES));
    batch.add(new RecordingPart(RecordingPart.Kind.SNAPSHOT, segment, 0, 1, at, BYTES));
    for (int part = 0; part < entries; part++) {
      batch.add(new RecordingPart(RecordingPart.Kind.ENTRIES, segment, part, 0, at, BYTES));
    }
  }

  private AutomationSwitch assertHoldsAll(DataSource source) {
    var journal = kept(new SqlJournal(source, NOW));
    var archive = kept(new HistoryReader(source));
    assertThat(journal.nodes())
        .containsExactly(
            NodeState.unseen("a", NOW),
            NodeDocuments.restore(
                "b",
                NodeDocuments.of(NodeState.unseen("b", NOW)),
                NOW.plusSeconds(5),
                repair("2", "b", NOW)));
    assertThat(journal.tokens())
        .containsExactly(new StoredToken(Role.ADMIN, "initial", "hash", NOW));
    assertThat(journal.repairsSince(Instant.EPOCH)).hasSize(2);
    assertThat(summaries(source, null)).containsExactly("third", ODD, "first");
    assertThat(summaries(source, "41")).containsExactly("first");
    assertThat(summaries(source, ODD)).isEmpty();
    for (String name : List.of("41_2", "41", "43")) {
      assertThat(archive.jobRuns().of(name, 9)).containsExactly(RUNNING_TASK.endingAt(NOW));
    }
    assertThat(archive.jobRuns().of(ODD, 9)).isEmpty();
    assertThat(archive.jobRuns().unfinished()).isEmpty();
    HistoryEntry.Page newest = archive.history("a", Long.MAX_VALUE, 1);
    assertThat(archive.history("a", newest.next(), 1).history())
        .extracting(HistoryEntry::summary)
        .containsExactly("first");
    assertThat(archive.repairs(Set.of("a"), Long.MAX_VALUE, 10).repairs())
        .extracting(Repair::detail)
        .containsExactly(ODD);
    assertThat(archive.successRates(Instant.EPOCH).toString()).containsIgnoringCase("reboot");
    assertThat(archive.capture("a").orElseThrow().zip()).isEqualTo("UEsDBBQA");
    var recording = kept(new RecordingReader(source));
    RecordingReader.Segment segment = recording.segments().getFirst();
    assertThat(recording.settings(segment)).hasValue(BYTES);
    assertThat(recording.snapshot(segment, 0)).hasValue(BYTES);
    assertThat(recording.entries(segment, 0))
        .extracting(RecordingPart::content)
        .containsExactly(BYTES, BYTES);
    return journal.automation();
  }

  @Test
  void allThatIsCommittedIsThereForTheNextCollector() {
    fill(journal());
    assertThat(assertHoldsAll(database)).isEqualTo(new AutomationSwitch(false, "ada", ODD, NOW));
  }

  @Test
  void aDeposedCollectorCanWriteNothing() {
    SqlJournal deposed = journal();
    assertThat(journal().epoch()).isGreaterThan(deposed.epoch());
    assertThatThrownBy(() -> fill(deposed))
        .hasMessageContaining("another collector has taken over");
    assertThatThrownBy(() -> deposed.save(new StoredToken(Role.ADMIN, "x", "x", NOW)))
        .isInstanceOf(StoreException.class);
    assertThat(summaries(database, null)).isEmpty();
  }

  @Test
  void aCommitWhoseAnswerWasLostIsNotRecordedTwice() {
    var loseAnswer = new AtomicBoolean(true);
    DataSource lossy =
        after(
            DataSource.class,
            database,
            (_, connection) ->
                after(
                    Connection.class,
                    (Connection) connection,
                    (method, result) -> {
                      if (method.equals("commit") && loseAnswer.getAndSet(false)) {
                        throw new IllegalStateException("connection reset");
                      }
                      return result;
                    }));
    var journal = kept(new SqlJournal(lossy, NOW));
    Batch batch = batch(entry("a", NOW, "once").during(List.of("41")));
    addSegment(batch, 0, NOW, 1);
    assertThatThrownBy(() -> journal.commit(batch)).isInstanceOf(StoreException.class);
    assertThat(summaries(database, null)).containsExactly("once");
    batch.add(entry("a", NOW, "since"));
    journal.commit(batch);
    assertThat(summaries(database, null)).containsExactly("since", "once");
    assertThat(summaries(database, "41")).containsExactly("once");
  }

  private static <T> T after(Class<T> type, T real, BiFunction<String, Object, Object> change) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> {
              try {
                return change.apply(method.getName(), method.invoke(real, arguments));
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  @Test
  void pruningTakesWhatIsOldAndLeavesARepairThatIsUnderWay() {
    SqlJournal journal = journal();
    Instant old = NOW.minus(Duration.ofDays(500));
    Batch batch =
        batch(
            IntStream.range(0, 1200)
                .mapToObj(i -> entry("a", i == 7 ? NOW : old, "entry " + i).during(List.of("41")))
                .toArray(HistoryEntry[]::new));
    batch.put(repair("ended", "a", old).ended(Outcome.FAILED, "", old));
    batch.put(repair("open", "b", old));
    batch.add("a", old, new AgentMessage.CapturePart("1", 0, 1, "UEsD"));
    journal.commit(batch);
    var running = new JobRun("41_1", null, "ada", JobRun.State.RUNNING, "a", old, null);
    journal.saveJobRuns(List.of(running, RUNNING_TASK.endingAt(old)));
    assertThat(
            IntStream.range(0, 10)
                .takeWhile(_ -> journal.prune(NOW.minus(Duration.ofDays(400)), NOW)))
        .hasSize(3);
    journal.commit(batch(entry("a", NOW, "new")));
    assertThat(summaries(database, null)).containsExactly("new", "entry 7");
    assertThat(summaries(database, "41")).containsExactly("entry 7");
    assertThat(journal.repairsSince(Instant.EPOCH)).extracting(Repair::id).containsExactly("open");
    assertThat(kept(new HistoryReader(database)).capture("a")).isEmpty();
    assertThat(kept(new HistoryReader(database)).jobRuns().of("41", 9)).containsExactly(running);
  }

  @Test
  void theRecordingIsKeptFromTheLastSnapshotBeforeItsAge() {
    var first = new Batch();
    addSegment(first, 0, NOW.minus(Duration.ofDays(60)), 250);
    SqlJournal earlier = journal();
    earlier.commit(first);
    SqlJournal journal = journal();
    var second = new Batch();
    addSegment(second, 0, NOW.minus(Duration.ofDays(47)), 1);
    addSegment(second, 1, NOW.minus(Duration.ofDays(46)), 3);
    addSegment(second, 2, NOW.minus(Duration.ofDays(44)), 1);
    journal.commit(second);
    var recording = kept(new RecordingReader(database));
    List<RecordingReader.Segment> all = recording.segments();

    assertThat(
            IntStream.range(0, 10)
                .takeWhile(_ -> journal.pruneRecording(NOW.minus(Duration.ofDays(45)))))
        .as("a slice of snapshots, three of entries and one of settings")
        .hasSize(5);
    assertThat(recording.segments()).isEqualTo(all.subList(2, 4));
    assertThat(all)
        .extracting(segment -> recording.entries(segment, 0).size())
        .containsExactly(0, 0, 3, 1);
    assertThat(
            recording.settings(
                new RecordingReader.Segment(earlier.epoch(), 9, Instant.EPOCH, 1, true)))
        .isEmpty();
    assertThat(recording.settings(recording.segments().getLast())).isPresent();
  }

  @Test
  void aBackupComesBackWholeWithAutomationStopped() throws Exception {
    fill(journal());
    Path file = Files.createFile(folder.resolve("backup"));
    assertThat(Copy.toBackup(database, file, () -> "the key", this))
        .isEqualTo(new Copy.Contents(2, 3, 2));
    DataSource restored = create();
    Copy.between(Database.open(file), restored, "unused");
    assertThat(assertHoldsAll(restored).stopped()).isTrue();
    assertThat(Controls.authority(restored)).hasValue("the key");
    assertThat(assertHoldsAll(database).stopped()).isFalse();
  }

  @Test
  void aLeaseIsTakenOnlyAfterItsHolderHasStoppedBelievingInIt() {
    Lease first = kept(new Election(database, "first", this)).stand().orElseThrow();
    opened.push(first::release);
    var journal = kept(new SqlJournal(database, first));
    var second = kept(new Election(database, "second", this));
    for (int renewal = 0; renewal < 10; renewal++) {
      elapsed = elapsed.plusSeconds(4);
      first.renew();
      assertThat(second.stand()).isEmpty();
    }
    assertThat(second.leader()).hasValue("first");
    elapsed = elapsed.plusSeconds(5);
    assertThat(first.isHeld()).isFalse();
    assertThatThrownBy(() -> fill(journal)).hasMessageContaining("has not been renewed");
    assertThat(second.stand()).isEmpty();
    elapsed = elapsed.plusSeconds(2);
    Lease next = second.stand().orElseThrow();
    assertThat(next.epoch()).isGreaterThan(first.epoch());
    assertThatThrownBy(first::renew).hasMessageContaining("taken over");

    next.release();
    Lease third = kept(new Election(database, "third", this)).stand().orElseThrow();
    opened.push(third::release);
    kept(new SqlJournal(database, third));
    assertThatThrownBy(() -> new SqlJournal(database, next))
        .as("one that was paused before it could begin")
        .hasMessageContaining("taken over");
  }

  @Test
  void aLeaderThatHangsLetsItsLeaseLapseAndLearnsWhenItIsTaken() {
    Lease lease = kept(new Election(database, "first", this)).stand().orElseThrow();
    opened.push(lease::release);
    var hung = new AtomicBoolean(true);
    lease.letLapseWhile(hung::get);
    elapsed = elapsed.plusMinutes(1);
    assertThatThrownBy(lease::renew).hasMessageContaining("hangs");
    hung.set(false);
    lease.renew();
    assertThat(lease.isHeld()).as("with no standby it carries on").isTrue();

    hung.set(true);
    var second = kept(new Election(database, "second", this));
    assertThat(second.stand()).isEmpty();
    assertThatThrownBy(() -> new LeaseCheckingScheduler(new FakeScheduler(), lease).evict("a"))
        .hasMessageContaining("hangs");
    elapsed = elapsed.plus(Election.LAPSE);
    opened.push(second.stand().orElseThrow()::release);
    assertThatThrownBy(lease::renew).hasMessageContaining("taken over");
    assertThat(lease.isLost()).isTrue();
  }

  /** As in a virtual machine that was suspended. */
  @Test
  void aLeaderWhoseClockStoodStillChangesNothingInTheScheduler() throws Exception {
    Lease lease = kept(new Election(database, "first", this)).stand().orElseThrow();
    opened.push(lease::release);
    var fake = new FakeScheduler();
    fake.nodes.put("a", new FakeScheduler.Entry());
    var scheduler = new LeaseCheckingScheduler(fake, lease);
    scheduler.drain("a", "ours");
    var second = kept(new Election(database, "second", this));
    assertThat(second.stand()).isEmpty();
    elapsed = Election.LAPSE;
    opened.push(second.stand().orElseThrow()::release);
    elapsed = Duration.ZERO;
    assertThat(lease.isHeld()).isTrue();
    assertThatThrownBy(() -> scheduler.release("a"))
        .hasMessageContaining("cannot tell that it still leads");
    assertThat(scheduler.look("a").drainedByUs()).isTrue();
  }
}
