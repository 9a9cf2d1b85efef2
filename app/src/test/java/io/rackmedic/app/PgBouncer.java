package io.rackmedic.app;

import io.rackmedic.runtime.process.DataFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.awaitility.Awaitility;

/** A real PgBouncer before a server, with its default settings but for the pool's mode. */
final class PgBouncer implements AutoCloseable {
  private static final Path PROGRAM = Path.of("/usr/sbin/pgbouncer");

  private final int port = Cluster.freePort();
  private final Program process;

  PgBouncer(PostgresServer server, String poolMode) throws Exception {
    Prerequisites.file(PROGRAM);
    Path folder = server.passwordFile().getParent();
    Path users =
        Files.writeString(
            folder.resolve("users.txt"),
            "\"rackmedic\" \"" + Files.readString(server.passwordFile()).strip() + "\"\n");
    Path settings =
        Files.writeString(
            folder.resolve("pgbouncer.ini"),
            """
            [databases]
            * = host=127.0.0.1 port=%d
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = scram-sha-256
            auth_file = %s
            pool_mode = %s
            %s
            """
                .formatted(
                    server.port(),
                    port,
                    users,
                    poolMode,
                    DataFolder.runsAsRoot() ? "user = postgres" : ""));
    process = Program.start(folder, Map.of(), PROGRAM, settings);
    Awaitility.await().atMost(Cluster.TIMEOUT).until(() -> process.err().contains("process up"));
  }

  int port() {
    return port;
  }

  @Override
  public void close() {
    process.close();
  }
}
