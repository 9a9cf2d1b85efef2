package io.rackmedic.collector.testing;

/**
 * The site's say in link tests.
 *
 * @param leastShare of a port's rate that it must reach
 * @param tcpPort on which perftest's two ends meet
 */
public record TestRules(double leastShare, int tcpPort) {
  public static final TestRules DEFAULT = new TestRules(0.8, 18515);
}
