package io.rackmedic.app;

import io.rackmedic.collector.store.Postgres;
import io.rackmedic.runtime.process.DataFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.stream.Stream;

/** A real PostgreSQL server of its own, on loopback, that asks for a password. */
public final class PostgresServer implements AutoCloseable {
  private final Path folder;
  private final Path programs;
  private final int port;
  private int databases;

  public PostgresServer() throws Exception {
    Path releases = Path.of("/usr/lib/postgresql");
    Prerequisites.file(releases);
    try (Stream<Path> found = Files.list(releases)) {
      programs = found.max(Comparator.naturalOrder()).orElseThrow().resolve("bin");
    }
    Prerequisites.file(programs.resolve("initdb"));
    // The server refuses to be root, and its user cannot enter a test's own folder.
    folder = Files.createTempDirectory("rackmedic-postgres");
    port = Cluster.freePort();
    Files.writeString(passwordFile(), "s3cret with a blank\n");
    if (DataFolder.runsAsRoot()) {
      Program.run(folder, "chown", "-R", "postgres", folder).succeeded();
    }
    run(
        "initdb",
        "-D",
        folder.resolve("data"),
        "-U",
        "rackmedic",
        "-A",
        "scram-sha-256",
        "--pwfile",
        passwordFile(),
        "-E",
        "UTF8",
        "--no-locale",
        "--no-sync");
    start();
  }

  private void run(String program, Object... arguments) throws Exception {
    Program.run(
            folder,
            Stream.of(
                    Stream.of("env", "-C", folder),
                    DataFolder.runsAsRoot()
                        ? Stream.of("runuser", "-u", "postgres", "--")
                        : Stream.of(),
                    Stream.of(programs.resolve(program)),
                    Stream.of(arguments))
                .flatMap(words -> words)
                .toArray())
        .succeeded();
  }

  public void start() throws Exception {
    run(
        "pg_ctl",
        "-D",
        folder.resolve("data"),
        "-l",
        folder.resolve("log"),
        "-o",
        "-h 127.0.0.1 -k '' -p " + port,
        "-w",
        "start");
  }

  /** As in a crash. */
  void stop() throws Exception {
    run("pg_ctl", "-D", folder.resolve("data"), "-m", "immediate", "stop");
  }

  public int port() {
    return port;
  }

  Path passwordFile() {
    return folder.resolve("password");
  }

  /** Returns its name. */
  public String createDatabase(String options) throws SQLException {
    try (Connection connection = at(port, "postgres").asItIs().getConnection();
        var statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE fleet" + ++databases + " " + options);
    }
    return "fleet" + databases;
  }

  public Postgres at(int through, String database) {
    return Postgres.parse("postgresql://rackmedic@127.0.0.1:" + through + "/" + database)
        .withPasswordIn(passwordFile());
  }

  public String settings(int through, String database) {
    return "database: "
        + at(through, database)
        + "\ndatabasePasswordFile: "
        + passwordFile()
        + "\n";
  }

  @Override
  public void close() {
    try {
      stop();
      Program.deleteTree(folder);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}
