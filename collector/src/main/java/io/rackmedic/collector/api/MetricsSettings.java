package io.rackmedic.collector.api;

/**
 * The site's say in {@code /metrics}.
 *
 * @param protect whether it needs a token
 * @param healthOnly whether readings and test results are left out
 * @param shards into how many scrapes those are split for service discovery
 */
public record MetricsSettings(boolean protect, boolean healthOnly, int shards) {
  public static final int USUAL_SHARDS = 16;
}
