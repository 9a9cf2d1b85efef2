package io.rackmedic.agent.log;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads {@code /dev/kmsg} from where an earlier run in this boot left off. */
public final class KernelLogSource implements Source<LogReading> {
  // So that a storm cannot keep one read from ever returning.
  private static final int MAX_READS_AT_ONCE = 200_000;
  private static final int READS_PER_BATCH = 500;

  /** A report of several lines is taken to be whole after this long without a further line. */
  private static final Duration END_OF_REPORT = Duration.ofSeconds(2);

  /** In a log that is never quiet, it is whole this long after it began. */
  private static final Duration LONGEST_REPORT = Duration.ofSeconds(15);

  private final HostFiles files;
  private final LogCatalogue catalogue;
  private final Supplier<Duration> uptime;
  private final LogMatcher matcher;
  private final NodeDevices devices;
  private final LogAggregator aggregator;
  private final byte[] buffer = new byte[KernelLog.BUFFER_BYTES];
  // Fair, so that in a storm the follower cannot keep a poll waiting.
  private final ReentrantLock lock = new ReentrantLock(true);
  private final AtomicReference<@Nullable Predicate<Finding.Key>> forgetting =
      new AtomicReference<>();

  private volatile @Nullable KernelLog log;
  private LineSplitter splitter = new LineSplitter(this::take);
  private @Nullable String problem;
  private Pstore.@Nullable Seen pstore;
  private long lastRecordAtMillis;
  private long finishedAtMillis;
  private long counted;
  private long resumeAfter;
  private long lastSequence = -1;
  private long lost;
  private long nowMillis;
  private boolean caughtUp;
  private boolean news;
  private volatile boolean followed;

  public KernelLogSource(
      HostFiles files,
      LogCatalogue catalogue,
      MountSettings mounts,
      LogState earlier,
      Supplier<Duration> uptime) {
    this.files = files;
    this.catalogue = catalogue;
    this.uptime = uptime;
    this.matcher = new LogMatcher(catalogue, this::count);
    this.devices = new NodeDevices(files, catalogue, mounts);
    this.pstore = earlier.pstore();
    this.aggregator = LogAggregator.ofRunningNode(catalogue, earlier.facts());
    this.counted = earlier.sequence();
  }

  @Override
  public String name() {
    return "kernel-log";
  }

  @Override
  public Class<LogReading> type() {
    return LogReading.class;
  }

  @Override
  public Cadence cadence() {
    return followed ? Cadence.MEDIUM : Cadence.FAST;
  }

  @Override
  public LogReading read() {
    lock.lock();
    try {
      drain(caughtUp && followed ? READS_PER_BATCH : MAX_READS_AT_ONCE);
      Duration now = uptime.get();
      if (now.toMillis() - lastRecordAtMillis >= END_OF_REPORT.toMillis()
          || now.toMillis() - finishedAtMillis >= LONGEST_REPORT.toMillis()) {
        matcher.flush();
      }
      lookAtLastBoot();
      List<LogFact> facts = aggregator.facts();
      return new LogReading(
          new LogState(counted, facts, pstore),
          devices.of(facts, now),
          lost,
          problem,
          splitter.unread());
    } finally {
      lock.unlock();
    }
  }

  /** Once in a boot. A panic becomes a fact from the first moment of this boot. */
  private void lookAtLastBoot() {
    if (pstore == null || !pstore.inThisBoot()) {
      Pstore.Look look = new Pstore(files, catalogue).look(pstore);
      pstore = look.seen();
      if (look.hit() != null) {
        aggregator.take(look.hit(), LogLine.of(look.message()));
      }
    }
  }

  /** Drops what has been seen so far of these faults, because an operator has dealt with them. */
  public void forget(Predicate<Finding.Key> faults) {
    forgetting.updateAndGet(earlier -> earlier == null ? faults : earlier.or(faults));
  }

  /** These devices have been reset, so what a reset can mend is over until it is logged again. */
  public void devicesReset(Predicate<String> devices) {
    afterCatchingUp(() -> aggregator.devicesReset(devices));
  }

  /** Returns what excuses the errors of bridges that begin from now on. */
  public Runnable expectBridgeErrors() {
    long began = uptime.get().toMillis();
    return () -> afterCatchingUp(() -> aggregator.bridgesDisturbedSince(began));
  }

  private void afterCatchingUp(Runnable change) {
    lock.lock();
    try {
      drain(MAX_READS_AT_ONCE);
      change.run();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Counts records as they come, on the calling thread, until that is interrupted.
   *
   * @param onNews runs when a finding may have appeared or gone; not for each repeat in a storm
   */
  public void follow(Runnable onNews) throws InterruptedException {
    followed = true;
    // So that the first fault finds this path linked.
    onNews.run();
    while (!Thread.interrupted()) {
      boolean more;
      boolean tell;
      lock.lock();
      try {
        more = drain(READS_PER_BATCH);
        tell = news;
        news = false;
      } finally {
        lock.unlock();
      }
      if (tell) {
        onNews.run();
      }
      if (!more) {
        awaitRecords();
      }
    }
  }

  private void awaitRecords() throws InterruptedException {
    KernelLog open = log;
    try {
      if (open != null) {
        open.await();
        return;
      }
    } catch (IOException e) {
      // The next read reports it.
    }
    Thread.sleep(Poller.TICK);
  }

  /** Returns whether there may be more. */
  private boolean drain(int mostReads) {
    Predicate<Finding.Key> accepted = forgetting.getAndSet(null);
    if (accepted != null) {
      aggregator.forget(accepted, devices.of(aggregator.facts(), uptime.get()));
    }
    try {
      KernelLog open = log == null ? open() : log;
      problem = null;
      for (int reads = 0; reads < mostReads; reads++) {
        int count = open.read(buffer);
        if (count == 0) {
          caughtUp = true;
          return false;
        }
        if (count == KernelLog.REPLACED) {
          close();
          open = open();
        } else {
          nowMillis = reads % READS_PER_BATCH == 0 ? uptime.get().toMillis() : nowMillis;
          splitter.feed(buffer, count);
        }
      }
      return true;
    } catch (IOException e) {
      problem = "cannot read " + KernelLog.PATH + ": " + Texts.reason(e);
      close();
      return false;
    }
  }

  private KernelLog open() throws IOException {
    KernelLog opened = files.openKernelLog();
    splitter = new LineSplitter(this::take);
    resumeAfter = counted;
    lastSequence = -1;
    nowMillis = uptime.get().toMillis();
    log = opened;
    return opened;
  }

  /** Closes the log. A later read opens it again. */
  public void close() {
    KernelLog open = log;
    log = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      // Nothing was being written.
    }
  }

  private void take(String line) {
    KernelRecord entry = KernelRecord.parse(line).orElse(null);
    if (entry == null) {
      return;
    }
    lost += lastSequence < 0 ? 0 : Math.max(0, entry.sequence() - lastSequence - 1);
    lastSequence = entry.sequence();
    // What an earlier run has counted is matched again, for what it says about later messages.
    if (entry.fromKernel() || catalogue.drills()) {
      // The kernel's log clock drifts from the uptime, so it dates only what was there before us.
      long at = caughtUp ? nowMillis : Math.min(entry.atMillis(), nowMillis);
      // What was there before us is whole, so a single look does not wait for more of it.
      lastRecordAtMillis = caughtUp ? at : -END_OF_REPORT.toMillis();
      finishedAtMillis = matcher.isUnfinished() ? finishedAtMillis : at;
      matcher.take(new LogLine(entry.text(), entry.sequence(), () -> at));
    }
  }

  private void count(LogMatch hit, LogLine line) {
    if (line.sequence() > resumeAfter) {
      LogAggregator.Effect effect = aggregator.take(hit, line);
      news |= effect == LogAggregator.Effect.NEWS;
      counted = effect == LogAggregator.Effect.NONE ? counted : Math.max(counted, line.sequence());
    } else {
      aggregator.recall(hit, line);
    }
  }
}
