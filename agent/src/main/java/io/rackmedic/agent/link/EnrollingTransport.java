package io.rackmedic.agent.link;

import io.rackmedic.agent.store.Credential;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.JoinToken;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Connects with the node's credential alone. Only when a collector does not know that is the join
 * token shown, and then with a new credential: one that was revoked must not come back.
 */
public final class EnrollingTransport implements Transport {
  private final WebSocketTransport.Client client;
  private final Address collector;
  private final NodeIdentity identity;
  private final boolean oneOfSeveral;
  private volatile boolean unknownThere;
  private volatile String whyNotEnrolled =
      "the collector does not know this node's credential, so the agent enrols again with the join"
          + " token";

  /**
   * Who is connecting.
   *
   * @param joinToken read anew for each connection, so that it can be replaced under a running
   *     agent
   */
  public record NodeIdentity(NodeName node, Credential credential, Supplier<JoinToken> joinToken) {}

  private EnrollingTransport(
      WebSocketTransport.Client client,
      Address collector,
      NodeIdentity identity,
      boolean oneOfSeveral) {
    this.client = client;
    this.collector = collector;
    this.identity = identity;
    this.oneOfSeveral = oneOfSeveral;
  }

  public static List<Transport> atEach(
      Vertx vertx, CollectorTrustManager trust, List<Address> collectors, NodeIdentity identity) {
    WebSocketTransport.Client client = WebSocketTransport.client(vertx, trust, collectors.size());
    return collectors.stream()
        .<Transport>map(
            collector -> new EnrollingTransport(client, collector, identity, collectors.size() > 1))
        .toList();
  }

  @Override
  public Connection connect(Listener listener) {
    JoinToken latest = identity.joinToken().get();
    Optional<String> known = identity.credential().accepted().filter(_ -> !unknownThere);
    unknownThere = false;
    var attempt = new Attempt(listener, known.isEmpty());
    try {
      attempt.secret = known.isPresent() ? known.get() : identity.credential().candidate();
      JoinToken token = known.isPresent() ? JoinToken.NONE : latest;
      attempt.connection =
          new WebSocketTransport(
                  client, collector, attempt.node, attempt.secret, token, oneOfSeveral)
              .connect(attempt);
    } catch (IOException e) {
      attempt.closed("cannot enrol: " + Texts.reason(e));
    }
    return attempt;
  }

  @Override
  public String toString() {
    return collector.toString();
  }

  private final class Attempt implements Connection, Listener {
    private final Listener listener;
    private final boolean enrols;
    private final String node = identity.node().current();
    private String secret = "";
    private @Nullable Connection connection;
    private boolean opened;

    Attempt(Listener listener, boolean enrols) {
      this.listener = listener;
      this.enrols = enrols;
    }

    @Override
    public void send(String message) {
      Optional.ofNullable(connection).ifPresent(open -> open.send(message));
    }

    @Override
    public void close() {
      Optional.ofNullable(connection).ifPresent(Connection::close);
    }

    @Override
    public void welcomed() {
      identity.credential().accept(secret);
      identity.node().welcomed(node);
    }

    @Override
    public void opened() {
      opened = true;
      listener.opened();
    }

    @Override
    public void received(String message) {
      listener.received(message);
    }

    /** While both are refused in turn, the log gets one reason and not two without end. */
    @Override
    public void unrecognised(String reason) {
      unknownThere = !enrols;
      closed(enrols ? reason : whyNotEnrolled);
    }

    @Override
    public void closed(String reason) {
      if (enrols && !opened) {
        whyNotEnrolled = reason;
      }
      listener.closed(reason);
    }
  }
}
