package io.rackmedic.simulator;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.link.Uplink;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.store.Spool;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** A healthy node that says on the wire what a whole agent would, at a hundredth of the cost. */
final class DormantNode implements Uplink.Listener {
  private static final int TICKS_BETWEEN_READINGS = 10;

  private final TemplateNode template;
  private final String bootId = UUID.randomUUID().toString();
  private final long seed;
  private final NodeReport report;
  private final Map<Series, Double> readings;
  private final Uplink uplink;
  private long epoch;
  private int ticks;

  DormantNode(
      String name,
      TemplateNode template,
      List<Transport> collectors,
      RandomGenerator random,
      Executor loop) {
    this.template = template;
    Map<String, String> parts = template.partsOf(name);
    seed = name.hashCode();
    report = template.reportWith(parts);
    readings = template.readingsWith(parts);
    ticks = random.nextInt(TICKS_BETWEEN_READINGS);
    var spool = new Spool(new MemoryStorage(), Clock.SYSTEM.now());
    uplink =
        new Uplink(
            collectors,
            spool,
            loop,
            Clock.SYSTEM,
            template.boot(),
            random,
            template.hello(bootId, spool.id()),
            this);
    publish();
  }

  String bootId() {
    return bootId;
  }

  void tick() {
    uplink.tick();
    if (++ticks % TICKS_BETWEEN_READINGS == 0) {
      publish();
    }
  }

  private void publish() {
    template.update(readings, seed);
    uplink.publish(report, readings);
  }

  @Override
  public long epoch() {
    return epoch;
  }

  @Override
  public void onMessage(CollectorMessage message) {
    if (message instanceof CollectorMessage.Welcome welcome) {
      epoch = Math.max(epoch, welcome.epoch());
    }
  }

  /** Whether only a whole agent could do what the message asks. */
  static boolean needsFullAgent(CollectorMessage message) {
    return switch (message) {
      case CollectorMessage.Welcome(_, _, var guidance, _, _) ->
          guidance.hold() != null || guidance.drain() != null;
      case CollectorMessage.Guidance _,
          CollectorMessage.Order _,
          CollectorMessage.UnreadableOrder _ ->
          true;
      default -> false;
    };
  }
}
