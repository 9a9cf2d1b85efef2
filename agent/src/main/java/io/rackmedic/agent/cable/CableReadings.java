package io.rackmedic.agent.cable;

import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.tool.ToolReading;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.reading.Metric;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The cables of the ports that are in use.
 *
 * @param ports by an identity that survives renaming
 */
public record CableReadings(Map<String, PortCable> ports) implements ToolReading<CableReadings> {
  public static final String CHECK = "cables";
  public static final CableReadings NONE = new CableReadings(Map.of());

  @Override
  public List<Finding> findings() {
    return ports.values().stream().flatMap(port -> port.findings().stream()).toList();
  }

  @Override
  public CableReadings remembered() {
    return map(PortCable::unconfirmed);
  }

  @Override
  public CableReadings forgetting(Predicate<Finding.Key> faults) {
    return map(port -> port.forgetting(faults));
  }

  private CableReadings map(UnaryOperator<PortCable> change) {
    var changed = new TreeMap<>(ports);
    changed.replaceAll((_, port) -> change.apply(port));
    return new CableReadings(changed);
  }

  /** By the port's name. */
  public Map<String, Cable> cables() {
    var cables = new TreeMap<String, Cable>();
    for (PortCable port : ports.values()) {
      if (port.cable() != null) {
        cables.put(port.name(), port.cable());
      }
    }
    return cables;
  }

  /** A fault of a port, with the cable that a technician is to look for. Others are unchanged. */
  public static Finding nameCable(Finding finding, Snapshot snapshot) {
    return snapshot
        .find(CableReadings.class)
        .filter(_ -> finding.severity().isFault() && !finding.is(FindingKind.PORT_NO_SM))
        .map(readings -> readings.cables().get(finding.device()))
        .map(cable -> finding.withRemark("cable " + cable.describe()))
        .orElse(finding);
  }

  /** For the collector, which names the cable in a quarantine. */
  public Map<String, String> traits() {
    var traits = new HashMap<String, String>();
    cables().forEach((port, cable) -> traits.put(Traits.CABLES + port, cable.describe()));
    return traits;
  }

  public static void export(Snapshot snapshot, Samples samples) {
    snapshot
        .find(CableReadings.class)
        .ifPresent(readings -> readings.ports.values().forEach(port -> export(port, samples)));
  }

  private static void export(PortCable port, Samples samples) {
    String device = port.device();
    String number = Integer.toString(port.number());
    Cable cable = port.cable();
    if (cable != null) {
      samples.put(
          Metric.CABLE_INFO, 1, device, number, cable.vendor(), cable.part(), cable.serial());
    }
    LinkReading link = port.latest();
    if (link == null) {
      return;
    }
    link.temperature()
        .values()
        .forEach(celsius -> samples.put(Metric.CABLE_TEMPERATURE, celsius, device, number));
    exportLight(link.receive(), samples, device, number, "receive");
    exportLight(link.transmit(), samples, device, number, "transmit");
    LinkReading.Errors errors = link.errors();
    if (errors != null) {
      samples.put(Metric.CABLE_EFFECTIVE_ERRORS, errors.effective(), device, number);
      if (errors.raw() != null) {
        samples.put(Metric.CABLE_RAW_ERRORS, errors.raw(), device, number);
      }
      if (!port.history().ratios().isEmpty()) {
        samples.put(
            Metric.CABLE_BIT_ERROR_RATIO, port.history().ratios().getLast(), device, number);
      }
    }
  }

  private static void exportLight(
      Level level, Samples samples, String device, String port, String direction) {
    for (int lane = 0; lane < level.values().size(); lane++) {
      samples.put(
          Metric.CABLE_LIGHT,
          level.values().get(lane),
          device,
          port,
          direction,
          Integer.toString(lane + 1));
    }
    if (level.limits() != null && !level.values().isEmpty()) {
      samples.put(Metric.CABLE_LIGHT_LOW_LIMIT, level.limits().low(), device, port, direction);
    }
  }
}
