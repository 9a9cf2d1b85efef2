package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.reading.Metric;
import java.util.List;
import java.util.Map;

/** The counters of every port. One that a driver lacks or cannot read is absent, never zero. */
public record PortCounters(List<OfPort> ports) {
  /**
   * One port's totals; data is in bytes.
   *
   * @param recent how far the error counters have risen lately
   * @param unread whether a counter that could raise a finding has stopped being readable
   * @param missing the counters that an active port of its kind should give, and that it does not
   */
  public record OfPort(
      String device,
      int number,
      Map<PortCounter, Double> totals,
      Map<PortCounter, Long> recent,
      boolean unread,
      List<PortCounter> missing) {
    public String name() {
      return device + "/" + number;
    }
  }

  public static void export(Snapshot snapshot, Samples samples) {
    for (OfPort port : snapshot.get(PortCounters.class).ports) {
      String number = Integer.toString(port.number());
      port.totals()
          .forEach((counter, total) -> {
            switch (counter) {
              case RECEIVED_DATA ->
                  samples.put(Metric.PORT_RECEIVED_BYTES, total, port.device(), number);
              case TRANSMITTED_DATA ->
                  samples.put(Metric.PORT_TRANSMITTED_BYTES, total, port.device(), number);
              case RECEIVED_PACKETS ->
                  samples.put(Metric.PORT_RECEIVED_PACKETS, total, port.device(), number);
              case TRANSMITTED_PACKETS ->
                  samples.put(Metric.PORT_TRANSMITTED_PACKETS, total, port.device(), number);
              case TRANSMIT_WAITS ->
                  samples.put(Metric.PORT_TRANSMIT_WAITS, total, port.device(), number);
              case LINK_DOWNED ->
                  samples.put(Metric.PORT_LINK_DOWNED, total, port.device(), number);
              default ->
                  samples.put(Metric.PORT_ERRORS, total, port.device(), number, counter.file());
            }
          });
    }
  }
}
