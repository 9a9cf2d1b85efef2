package io.rackmedic.agent.host;

import io.rackmedic.core.action.Step;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Everything that changes a host. Only repairs and tests get it. */
public interface HostControl {
  /** Whether this process may change the host at all. */
  boolean isPrivileged();

  /** Looks in the system's own folders, never on the caller's PATH. */
  boolean hasProgram(String name);

  Running start(Launch launch);

  /** Runs a program with no shell, and kills it at the deadline. */
  default Step run(String program, List<String> arguments, Duration deadline) {
    return start(Launch.repair(program, arguments, deadline)).await(() -> false);
  }

  /** Runs a program that only reads, and kills it at its deadline or once it is not wanted. */
  default Query.Answer query(Query query, BooleanSupplier cancelRequested) {
    return Query.Answer.none(query.program() + " is not installed");
  }

  /** Sends a request to a port of the host's loopback, and reads about that many bytes at most. */
  default String askLoopback(
      boolean ipv6, int port, String request, Duration deadline, int maxBytes) throws IOException {
    throw new IOException("this host has no network");
  }

  /** The path by which a shell can run a script. Fails if anyone but root could have changed it. */
  default String trustedScript(String path) throws IOException {
    return path;
  }

  /** Whether a process belongs to a test that this process has started. */
  default boolean isOwnTest(String pid) {
    return false;
  }

  /** Ends the tests that a killed agent has left running. */
  default void endOrphanedTests() {}

  /** Replaces a file in {@code /run/rackmedic} in one move, for anyone to read. */
  default void publish(String name, String text) throws IOException {}

  /**
   * Replaces a file in {@code /run/rackmedic} that only root may read. If that fails there is no
   * such file, since an outdated one would mislead.
   */
  default void keepForThisBoot(String name, String text) {}

  /** Waits for the hardware. A simulated host's is ready at once. */
  default void pause(Duration duration) {}

  /** Puts a character device at the path in one move, in place of whatever is there. */
  void makeDeviceNode(String path, int major, int minor, Ownership ownership) throws IOException;

  void makeLink(String path, String target) throws IOException;

  /** The node-wide lock that keeps two repairs apart. Empty if someone else holds it. */
  Optional<Closeable> tryLock() throws IOException;

  /** Who may open a device node. */
  record Ownership(int mode, int user, int group) {
    public static final Ownership EVERYONE = new Ownership(0666, 0, 0);
    public static final Ownership ROOT_ONLY = new Ownership(0600, 0, 0);
  }
}
