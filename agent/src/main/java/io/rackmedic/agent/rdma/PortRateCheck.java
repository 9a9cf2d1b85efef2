package io.rackmedic.agent.rdma;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import java.util.Map;

/** Finds active ports that are slower than they have been, or than their adapter can be. */
public final class PortRateCheck implements Check {
  /**
   * The best InfiniBand rate of each chip. Some cards with it are sold slower, so less is only
   * info.
   */
  private static final Map<String, Integer> RATED_GBPS =
      Map.of(
          "MT4099", 56, "MT4103", 56, "MT4113", 56, "MT4115", 100, "MT4119", 100, "MT4121", 100,
          "MT4123", 200, "MT4129", 400, "MT4131", 800);

  @Override
  public String name() {
    return "port-rate";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    for (RdmaPort port : snapshot.get(RdmaPorts.class).serving()) {
      Baseline.KnownPort best =
          snapshot
              .baseline()
              .ports()
              .getOrDefault(port.identity(), new Baseline.KnownPort(port.name(), 0, 0, null));
      PortRate rate = port.rate();
      int rated =
          port.isInfiniBand()
              ? RATED_GBPS.getOrDefault(requireNonNullElse(port.adapter().model(), ""), 0)
              : 0;
      if (rate == null) {
        if (best.rateGbps() > 0 && (port.isActive() || port.state() == null)) {
          result.cannotTell(port.name(), "the rate of " + port.name() + " cannot be read");
        } else {
          result.cannotClear(port.name(), port.name() + " has no rate until it is active");
        }
      } else if (rate.gbps() < best.rateGbps()
          || (port.isInfiniBand()
              && rate.gbps() == best.rateGbps()
              && rate.lanes() < best.lanes())) {
        result.raise(
            FindingKind.PORT_SLOW,
            Severity.DEGRADED,
            port.name(),
            "the port runs at "
                + rate
                + ", and ran before at "
                + new PortRate(best.rateGbps(), best.lanes()),
            "Reseat or replace the cable, and check the switch port. If the lower rate is intended,"
                + " run 'rackmedic accept NODE port-slow'.");
      } else if (rate.gbps() < rated) {
        result.raise(
            FindingKind.PORT_SLOW,
            Severity.INFO,
            port.name(),
            "the port runs at "
                + rate
                + ", and an "
                + port.adapter().model()
                + " can reach "
                + rated
                + " Gb/s",
            "Nothing, if the card, the cable or the switch is of the slower kind.");
      }
    }
  }
}
