package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.link.WebSocketTransport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.run.Agent;
import io.rackmedic.agent.run.AgentEnvironment;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The real agent on a simulated host, whose power the test can cut. It keeps the boot grace. */
final class PowerCycledNode {
  private static final AgentConfig CONFIG =
      AgentConfig.DEFAULT.simulating().withRules(AgentConfig.DEFAULT.rules());

  private final SimulatedHost host;
  private final Executor loop;
  private final AgentEnvironment around;
  private Agent agent;
  private boolean hung;

  PowerCycledNode(Vertx vertx, Cluster cluster, String name) {
    Context context = vertx.getOrCreateContext();
    loop = task -> context.runOnContext(_ -> task.run());
    host = SimulatedHost.of(name, 4, 4);
    host.files().put("/sys/class/dmi/id/product_uuid", uuidOf(name));
    JoinToken token = AgentSettings.readJoinToken(cluster.token(Role.JOIN));
    List<Transport> collectors =
        WebSocketTransport.toEach(
            WebSocketTransport.client(vertx, token, 1),
            List.of(Address.parse(cluster.agentAddress())),
            name,
            Secrets.hash(token.secret() + "/" + name),
            token);
    around =
        new AgentEnvironment(
            host.asHost(),
            new MemoryStorage(),
            collectors,
            Clock.SYSTEM,
            new SplittableRandom(),
            loop,
            Runnable::run);
    change(_ -> {
      agent = new Agent(CONFIG, around);
      vertx.setPeriodic(Poller.TICK.toMillis(), _ -> tick());
    });
  }

  static String uuidOf(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }

  private void tick() {
    if (agent != null && !hung) {
      agent.tick();
    }
  }

  void change(Consumer<SimulatedHost> change) {
    CompletableFuture.runAsync(() -> change.accept(host), loop).join();
  }

  /** The agent stands still, with its connection open, until the power is cut. */
  void hang() {
    change(_ -> hung = true);
  }

  /** The agent goes with no word to the collector. */
  void powerOff() {
    change(_ -> {
      agent.close();
      agent = null;
      hung = false;
    });
  }

  /** It stays a minute past its boot, and so in its grace, until {@link #endGrace}. */
  void powerOn() {
    change(_ -> {
      host.kernel().boot();
      agent = new Agent(CONFIG, around);
    });
  }

  void endGrace() {
    change(_ -> host.kernel().setUptime(Duration.ofHours(1)));
  }

  /** For the third GPU. */
  void logXid(int code) {
    change(_ ->
        host.kernel().log("NVRM: Xid (PCI:0000:38:00): " + code + ", pid=1, name=train, text"));
  }
}
