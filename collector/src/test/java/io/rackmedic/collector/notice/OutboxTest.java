package io.rackmedic.collector.notice;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.collector.clock.ManualClock;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OutboxTest {
  private static final String HOSTILE = "<!channel> <http://evil|click> *&* \u202e";

  private final List<Message> sent = new ArrayList<>();
  private final ManualClock clock = new ManualClock(Instant.parse("2026-01-01T00:00:00Z"));
  private Outbox.Delivery answer = new Outbox.Delivery.Sent();
  private int tries;
  private SqlJournal journal;
  private HistoryReader history;
  private Outbox outbox;

  @BeforeEach
  void open(@TempDir Path folder) {
    DataSource database = Database.open(folder.resolve(Database.FILE));
    journal = new SqlJournal(database, clock.now());
    history = new HistoryReader(database);
    happen(1, HistoryEntry.Type.DRAINING, "before the receiver was there");
  }

  @AfterEach
  void close() {
    journal.close();
    history.close();
  }

  private void start(Receiver.Format format) {
    var receiver =
        new Receiver(
            "ops",
            URI.create("http://127.0.0.1:1/secret"),
            format,
            Set.of("draining", "returned"),
            Duration.ofSeconds(10),
            null,
            null);
    Outbox.Sender sender =
        message -> {
          tries++;
          if (answer instanceof Outbox.Delivery.Sent) {
            sent.add(message);
          }
          return answer;
        };
    LongConsumer save =
        position -> {
          var batch = new Batch();
          batch.told("ops", position);
          journal.commit(batch);
        };
    outbox = new Outbox(receiver, history, sender, save, clock);
    outbox.poll();
  }

  private void happen(int nodes, HistoryEntry.Type type, String summary) {
    var batch = new Batch();
    IntStream.rangeClosed(1, nodes)
        .forEach(node -> batch.add(HistoryEntry.note("n" + node, clock.now(), type, summary)));
    journal.commit(batch);
  }

  private void seconds(int seconds) {
    for (int second = 0; second < seconds; second++) {
      clock.advance(Duration.ofSeconds(1));
      outbox.poll();
    }
  }

  private JsonNode body(int index) throws MalformedException {
    return Json.read(sent.get(index).body(), JsonNode.class);
  }

  @Test
  void chosenEventsOutlastADeadReceiverAndARestartAndAreSentOnce() throws Exception {
    start(Receiver.Format.CLOUDEVENTS);
    answer = new Outbox.Delivery.Failed("down");
    happen(1, HistoryEntry.Type.DRAINING, "for an Xid");
    happen(1, HistoryEntry.Type.FLAPPED, "not chosen");
    happen(1, HistoryEntry.Type.RETURNED, "it is back");
    seconds(600);
    assertThat(tries).isBetween(5, 8);
    assertThat(outbox.view().problem()).startsWith("down");

    answer = new Outbox.Delivery.Sent();
    for (int run = 0; run < 2; run++) {
      start(Receiver.Format.CLOUDEVENTS);
      seconds(15);
    }
    assertThat(sent).hasSize(2);
    assertThat(sent.getFirst().body() + "\n")
        .isEqualTo(Files.readString(Path.of("src/test/resources/frozen/cloud-event.json")));
    assertThat(body(1).path("type").asText()).isEqualTo("io.rackmedic.returned");
  }

  @ParameterizedTest
  @EnumSource
  void aStormIsOneMessage(Receiver.Format format) {
    start(format);
    for (int wave = 0; wave < 5; wave++) {
      happen(200, HistoryEntry.Type.DRAINING, "for a port");
      seconds(8);
    }
    seconds(10);
    assertThat(sent)
        .singleElement()
        .extracting(Message::body)
        .asString()
        .contains("n[1-200]", "1000");
  }

  @Test
  void whatDoesNotFitIsCountedAndARefusedMessageBlocksNoOther() throws Exception {
    start(Receiver.Format.CLOUDEVENTS);
    answer = new Outbox.Delivery.Refused("400");
    happen(1, HistoryEntry.Type.DRAINING, "refused");
    seconds(15);
    answer = new Outbox.Delivery.Sent();
    happen(7, HistoryEntry.Type.DRAINING, "lost");
    happen(Outbox.MAX_BEHIND, HistoryEntry.Type.RETURNED, "kept");
    seconds(15);

    assertThat(sent).hasSize(1);
    assertThat(body(0).at("/data/dropped").asInt()).isEqualTo(7);
    assertThat(body(0).at("/data/count").asInt()).isEqualTo(Outbox.MAX_BEHIND);
  }

  @Test
  void aNodesTextIsOnlyEverPlainTextInSlack() throws Exception {
    start(Receiver.Format.SLACK);
    happen(1, HistoryEntry.Type.DRAINING, HOSTILE + "&".repeat(5000));
    seconds(15);

    assertThat(body(0).path("text").asText()).isEqualTo("Rackmedic: draining on n1");
    assertThat(body(0).at("/blocks/0/text/type").asText()).isEqualTo("plain_text");
    assertThat(body(0).at("/blocks/0/text/text").asText())
        .contains("&lt;!channel&gt;")
        .doesNotContain("<", "\u202e")
        .hasSizeLessThan(3000);
  }
}
