package io.rackmedic.collector.notice;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SettingsView;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ObjLongConsumer;
import java.util.logging.Logger;
import javax.sql.DataSource;

/** Serves each receiver on a thread of its own, so that one that is dead delays nothing else. */
public final class Notices implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Notices.class.getName());

  private record Served(
      Outbox outbox, Webhook webhook, HistoryReader history, SerialWorker thread) {
    void close() {
      webhook.close();
      thread.close();
      history.close();
    }
  }

  private final DataSource database;
  private final ObjLongConsumer<String> save;
  private final Clock clock;
  private final Map<Receiver, Served> served = new ConcurrentHashMap<>();
  private boolean closed;

  /**
   * With no receiver yet.
   *
   * @param save stores the position up to which a receiver has been told
   */
  public Notices(DataSource database, ObjLongConsumer<String> save, Clock clock) {
    this.database = database;
    this.save = save;
    this.clock = clock;
  }

  /** Those that have not changed go on undisturbed. Blocks. */
  public synchronized void serve(List<Receiver> receivers) {
    for (Receiver receiver : List.copyOf(served.keySet())) {
      if (!receivers.contains(receiver)) {
        requireNonNull(served.remove(receiver)).close();
      }
    }
    if (!closed) {
      receivers.forEach(receiver -> served.computeIfAbsent(receiver, this::start));
    }
  }

  private Served start(Receiver receiver) {
    var history = new HistoryReader(database);
    var webhook = new Webhook(receiver);
    var outbox =
        new Outbox(
            receiver, history, webhook, position -> save.accept(receiver.name(), position), clock);
    var thread = new SerialWorker("notices");
    Runnable poll =
        () -> {
          try {
            outbox.poll();
          } catch (StoreException e) {
            LOG.fine("Notices wait for the database: " + e.getMessage());
          }
        };
    thread.execute(poll);
    thread.repeat(Duration.ofSeconds(1), poll);
    return new Served(outbox, webhook, history, thread);
  }

  public List<SettingsView.Receiver> view() {
    return served.values().stream()
        .map(each -> each.outbox().view())
        .sorted(Comparator.comparing(SettingsView.Receiver::name))
        .toList();
  }

  /** Sends each receiver a message now, past its queue. Returns the problems by name. Blocks. */
  public Map<String, String> test(String author) {
    HistoryEntry entry =
        HistoryEntry.note(
            HistoryEntry.FLEET,
            clock.now(),
            HistoryEntry.Type.SETTINGS,
            "a test of the notices, by " + author);
    var problems = new ConcurrentSkipListMap<String, String>();
    try (ExecutorService senders = Executors.newVirtualThreadPerTaskExecutor()) {
      served.forEach((receiver, each) ->
          senders.execute(() -> {
            Message message =
                Message.of(receiver.format(), new TreeMap<>(Map.of(0L, entry)), 0).getFirst();
            switch (each.webhook().send(message)) {
              case Outbox.Delivery.Sent() -> each.outbox().arrived();
              case Outbox.Delivery.Failed(String why) -> problems.put(receiver.name(), why);
              case Outbox.Delivery.Refused(String why) -> problems.put(receiver.name(), why);
            }
          }));
    }
    return problems;
  }

  @Override
  public synchronized void close() {
    closed = true;
    serve(List.of());
  }
}
