package io.rackmedic.collector.run;

import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.trial.TestRules;
import io.rackmedic.core.text.Address;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;

/**
 * How a collector behaves.
 *
 * @param silence how long an agent may say nothing before its node is down
 * @param diskless the nodes whose names a join token may reclaim
 */
public record CollectorConfig(
    Path data,
    Address listen,
    Address agentListen,
    Policy policy,
    TestRules tests,
    Duration silence,
    Set<String> diskless,
    boolean protectMetrics,
    boolean resetAdminToken) {
  public static final Address USUAL_LISTEN = new Address("127.0.0.1", 9477);
  static final Address USUAL_AGENT_LISTEN = new Address("0.0.0.0", 9478);
  public static final Duration USUAL_SILENCE = Duration.ofSeconds(30);

  Duration heartbeat() {
    return silence.dividedBy(3);
  }
}
