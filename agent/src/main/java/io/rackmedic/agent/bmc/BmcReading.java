package io.rackmedic.agent.bmc;

import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.tool.ToolReading;
import io.rackmedic.agent.tool.Unconfirmed;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the BMC last said, and what stands from before. */
public record BmcReading(Memory memory, @Nullable Latest latest)
    implements ToolReading<BmcReading> {
  public static final String CHECK = "bmc";
  public static final BmcReading NONE =
      new BmcReading(new Memory(List.of(), null, List.of()), null);

  /**
   * What outlasts a restart.
   *
   * @param sensors the sensors' findings
   * @param cursor absent until the log's end has been seen once
   */
  record Memory(List<Finding> sensors, @Nullable SelCursor cursor, List<LoggedEvent> events) {}

  /**
   * The latest attempt. There is none on a node that shows no sign of a BMC.
   *
   * @param problem why the BMC could not be read
   */
  record Latest(
      List<SensorReading> sensors, boolean logRead, boolean logFull, @Nullable String problem) {}

  @Override
  public List<Finding> findings() {
    List<Finding> logged = memory.events().stream().map(LoggedEvent::finding).toList();
    var findings = new ArrayList<>(memory.sensors());
    findings.addAll(latest != null && latest.logRead() ? logged : Unconfirmed.of(logged));
    if (latest != null && latest.logFull()) {
      findings.add(
          new Finding(
              FindingKind.BMC_LOG_FULL.word(),
              Severity.INFO,
              "SEL",
              null,
              "the BMC's event log is full, so new events are lost unless it overwrites old ones",
              "Save the log with 'ipmitool sel save FILE', then run 'ipmitool sel clear'.",
              CHECK));
    }
    return findings;
  }

  @Override
  public BmcReading remembered() {
    return new BmcReading(
        new Memory(Unconfirmed.of(memory.sensors()), memory.cursor(), memory.events()), null);
  }

  @Override
  public BmcReading forgetting(Predicate<Finding.Key> faults) {
    return new BmcReading(
        new Memory(
            memory.sensors().stream().filter(finding -> !faults.test(finding.key())).toList(),
            memory.cursor(),
            memory.events().stream().filter(event -> !faults.test(event.finding().key())).toList()),
        latest);
  }

  BmcReading failed(String problem) {
    return new BmcReading(remembered().memory, new Latest(List.of(), false, false, problem));
  }

  /** For the node's limitations, since it is no fault. */
  public Optional<String> limitation() {
    return Optional.ofNullable(latest)
        .map(Latest::problem)
        .map(problem -> "The BMC cannot be read, so fans and supplies go unwatched: " + problem);
  }

  public static void export(Snapshot snapshot, Samples samples) {
    snapshot
        .find(BmcReading.class)
        .map(BmcReading::latest)
        .ifPresent(latest -> {
          samples.putFlag(Metric.BMC_UP, latest.problem() == null);
          latest.sensors().forEach(reading -> export(reading, samples));
        });
  }

  private static void export(SensorReading reading, Samples samples) {
    Sensor sensor = reading.sensor();
    if (reading.isSupplyStatus() && !reading.saysAbsent()) {
      samples.putFlag(Metric.BMC_POWER_SUPPLY_OK, !reading.isFaulty(), sensor.name());
    }
    Double value = reading.value();
    // HPE's redundancy sensors carry a unit, and always read zero.
    if (value == null || sensor.scale() == null || sensor.eventType() == SensorStates.REDUNDANCY) {
      return;
    }
    switch (sensor.scale().unit()) {
      case CELSIUS -> samples.put(Metric.BMC_TEMPERATURE, value, sensor.name());
      case VOLTS -> samples.put(Metric.BMC_VOLTAGE, value, sensor.name());
      case WATTS -> samples.put(Metric.BMC_POWER, value, sensor.name());
      case RPM -> samples.put(Metric.BMC_FAN_SPEED, value, sensor.name());
      case PERCENT -> {
        if (sensor.type() == SensorType.FAN) {
          samples.put(Metric.BMC_FAN_DUTY, value / 100, sensor.name());
        }
      }
    }
  }
}
