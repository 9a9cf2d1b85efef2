package io.rackmedic.collector.run;

import io.rackmedic.collector.alertmanager.AlertMapping;
import io.rackmedic.collector.api.MetricsSettings;
import io.rackmedic.collector.bmc.BmcLogin;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.notice.Receiver;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How a collector behaves.
 *
 * @param silence how long an agent may say nothing before its node is down
 * @param keep for how long history is kept
 * @param keepRecording how far back a replay can go
 */
public record CollectorConfig(
    StoreChoice store,
    Duration keep,
    Duration keepRecording,
    Address listen,
    Address agentListen,
    FleetConfig rules,
    @Nullable SchedulerChoice scheduler,
    Map<String, BmcLogin> bmcs,
    Duration silence,
    AccessSettings access,
    MetricsSettings metrics,
    AlertMapping alerts,
    List<Receiver> receivers,
    @Nullable String grafana,
    boolean resetAdminToken) {
  public static final Address USUAL_LISTEN = new Address("127.0.0.1", 9477);
  static final Address USUAL_AGENT_LISTEN = new Address("0.0.0.0", 9478);
  public static final Duration USUAL_SILENCE = Duration.ofSeconds(30);

  /** How to reach the scheduler, and how often to look at all of its nodes. */
  public record SchedulerChoice(Function<Clock, Scheduler> connect, Duration poll) {}

  public CollectorConfig withScheduler(SchedulerChoice other) {
    return new CollectorConfig(
        store,
        keep,
        keepRecording,
        listen,
        agentListen,
        rules,
        other,
        bmcs,
        silence,
        access,
        metrics,
        alerts,
        receivers,
        grafana,
        resetAdminToken);
  }

  Duration heartbeat() {
    return silence.dividedBy(3);
  }
}
