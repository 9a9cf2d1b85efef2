package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.run.Collector;
import io.rackmedic.collector.run.CollectorConfig;
import io.rackmedic.collector.store.Election;
import io.rackmedic.collector.store.Lease;
import io.rackmedic.collector.store.Postgres;
import io.rackmedic.collector.store.Setup;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.time.Clock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresStoreIT extends StoreContract {
  private static PostgresServer server;

  @BeforeAll
  static void startServer() throws Exception {
    server = new PostgresServer();
  }

  @AfterAll
  static void stopServer() {
    Optional.ofNullable(server).ifPresent(PostgresServer::close);
  }

  @Override
  DataSource create() throws SQLException {
    return server.at(server.port(), server.createDatabase("")).open();
  }

  @Test
  void aWriterThatStalledWithTheRowLockedIsEndedAndItsWriteIsLost() throws Exception {
    Connection stalled = kept(database.getConnection());
    stalled.setAutoCommit(false);
    kept(stalled.createStatement())
        .execute(
            "SET idle_in_transaction_session_timeout = 0; UPDATE collector SET epoch = epoch;"
                + " INSERT INTO history VALUES (1, 'a', 0, '{}')");
    Lease lease = kept(new Election(database, "next", this)).stand().orElseThrow();
    opened.push(lease::release);
    kept(new SqlJournal(database, lease)).commit(batch(entry("a", NOW, "ours")));
    assertThatThrownBy(stalled::commit).isInstanceOf(SQLException.class);
  }

  @Test
  void anEmptiedDatabaseBesideItsTokensIsRefused() throws Exception {
    String name = server.createDatabase("");
    Path data = folder.resolve("data");
    CollectorConfig config =
        LocalCollector.config(
            data,
            Files.writeString(folder.resolve("shared.yaml"), server.settings(server.port(), name)),
            false);
    new Collector(config, Clock.SYSTEM, _ -> {}).close();
    String admin = Files.readString(data.resolve("admin.token"));
    DataSource shared = server.at(server.port(), name).asItIs();

    for (String loss :
        List.of("TRUNCATE tokens", "DROP SCHEMA public CASCADE; CREATE SCHEMA public")) {
      kept(kept(shared.getConnection()).createStatement()).execute(loss);
      assertThatThrownBy(() -> new Collector(config, Clock.SYSTEM, _ -> {}))
          .hasMessageContainingAll("holds no fleet", "rackmedic restore");
    }

    assertThat(Setup.of(shared)).isEqualTo(Setup.NOTHING);
    assertThat(data.resolve("admin.token")).hasContent(admin);
  }

  @Test
  void throughPgBouncerItStoresAndKeepsItsDeadlines() throws Exception {
    try (var bouncer = new PgBouncer(server, "session")) {
      DataSource pooled = server.at(bouncer.port(), server.createDatabase("")).open();
      try (var election = new Election(pooled, "pooled", this);
          Connection connection = pooled.getConnection();
          var statement = connection.createStatement();
          var row = statement.executeQuery("SHOW statement_timeout")) {
        Lease lease = election.stand().orElseThrow();
        try (var journal = new SqlJournal(pooled, lease)) {
          journal.commit(batch(entry("a", NOW, "through the pool")));
        }
        lease.release();
        assertThat(row.next()).isTrue();
        assertThat(row.getString(1)).isEqualTo("10s");
      }
    }
  }

  @Test
  void aPoolThatSharesSessionsIsRefused() throws Exception {
    try (var bouncer = new PgBouncer(server, "transaction")) {
      assertThatThrownBy(server.at(bouncer.port(), server.createDatabase(""))::open)
          .hasMessageContaining("pool_mode=session");
    }
  }

  @Test
  void aDatabaseThatCouldLoseOrRefuseAWriteIsNotUsed() throws Exception {
    assertThatThrownBy(
            server.at(server.port(), server.createDatabase("ENCODING 'LATIN1' TEMPLATE template0"))
                ::open)
        .hasMessageContaining("ENCODING 'UTF8'");
    assertThatThrownBy(
            server.at(
                    server.port(),
                    server.createDatabase("") + "?options=-c%20synchronous_commit=off")
                ::open)
        .hasMessageContaining("synchronous_commit off");
    assertThatThrownBy(server.at(server.port(), "absent")::open)
        .hasMessageContaining("\"absent\" does not exist");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql://me:hunter2@db1/fleet",
        "postgres://db1/fleet?user=me&password=hunter2",
        "postgresql://me:hunter2/x@db1/fleet",
        "host=db1 password=hunter2"
      })
  void aPasswordInTheUrlIsRefusedAndNotRepeated(String url) {
    assertThatThrownBy(() -> Postgres.parse(url))
        .hasMessageContaining("databasePasswordFile")
        .hasMessageNotContaining("hunter2");
  }
}
