package io.rackmedic.agent.bmc;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.tool.ToolReader;
import io.rackmedic.agent.tool.Unconfirmed;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the BMC. While nothing changes, a reading is one run of ipmitool. */
public final class BmcReader implements ToolReader<BmcReading> {
  private static final String CACHE = "bmc-sensors.json";
  private static final List<String> DEVICES = List.of("/dev/ipmi0", "/dev/ipmi/0");
  private static final int MAX_DOUBLINGS = 4;

  /** A longer gap between two readings was no time of watching. */
  private static final int MAX_INTERVALS_WATCHED = 10;

  private final Host host;
  private final Clock clock;
  private final Duration interval;
  private final boolean sharesCache;
  private @Nullable Sdr sdr;
  private @Nullable Duration logReadAt;
  private int failures;

  /**
   * A reader that starts from the agent's copy of the sensor list, if that is still current.
   *
   * @param sharesCache whether to write that copy
   */
  public BmcReader(Host host, Clock clock, Duration interval, boolean sharesCache) {
    this.host = host;
    this.clock = clock;
    this.interval = interval;
    this.sharesCache = sharesCache;
  }

  /** One failure is tried again as usual, since BMCs restart. */
  @Override
  public Duration rest() {
    return interval.multipliedBy(1L << Math.clamp(failures - 1, 0, MAX_DOUBLINGS));
  }

  @Override
  public BmcReading read(BmcReading earlier, Conditions conditions) {
    if (!host.control().isPrivileged()) {
      return earlier.remembered();
    }
    String problem = "ipmitool is not installed";
    if (host.control().hasProgram(Ipmitool.PROGRAM)) {
      try {
        BmcReading reading = ask(earlier.memory(), conditions);
        failures = 0;
        return reading;
      } catch (IOException e) {
        failures += conditions.mustStop().getAsBoolean() ? 0 : 1;
        problem = Texts.reason(e);
      }
    }
    boolean hasBmc =
        sdr != null
            || earlier.memory().cursor() != null
            || DEVICES.stream().anyMatch(host.files()::exists);
    return hasBmc ? earlier.failed(problem) : earlier.remembered();
  }

  private BmcReading ask(BmcReading.Memory earlier, Conditions conditions) throws IOException {
    var ipmitool = new Ipmitool(host.control(), conditions.mustStop());
    Sdr known = sdr == null ? cached() : sdr;
    Map<String, Bytes> replies = ipmitool.send(0, requests(known, 0));
    if (replies.isEmpty()) {
      throw new IOException("it answers no request");
    }
    // Without the free space, which some BMCs make up.
    Optional<String> stamp =
        Optional.ofNullable(replies.get(Ipmitool.SDR_INFO))
            .map(info -> info.slice(1, 3).hex() + info.slice(5, 13).hex());
    if (known.isOutdated(stamp, clock.now())) {
      known = Sdr.parse(stamp.orElse(""), clock.now(), ipmitool.dumpSdr());
      if (sharesCache) {
        host.control().keepForThisBoot(CACHE, Json.write(known) + "\n");
      }
      replies = ipmitool.send(0, requests(known, 0));
    }
    sdr = known;
    List<SensorReading> readings = readings(known, replies, ipmitool);
    Optional<SelCursor> end = SelCursor.endOf(replies);
    SelCursor cursor = earlier.cursor();
    List<LoggedEvent> events = earlier.events();
    if (end.isPresent()) {
      // What is in the log at the first look is history.
      SelCursor.Progress progress =
          requireNonNullElse(cursor, end.get()).advance(end.get(), ipmitool);
      cursor = progress.cursor();
      events = LoggedEvent.after(aged(events), progress.entries(), known, conditions.disturbed());
    }
    // A sensor that can be read speaks for itself.
    Set<String> read = names(readings);
    return new BmcReading(
        new BmcReading.Memory(
            judge(earlier.sensors(), readings),
            cursor,
            events.stream().filter(event -> !read.contains(event.finding().device())).toList()),
        new BmcReading.Latest(readings, end.isPresent(), SelCursor.isFull(replies), null));
  }

  private Sdr cached() {
    try {
      return Json.read(host.files().optionalText("/run/rackmedic/" + CACHE).orElse(""), Sdr.class);
    } catch (MalformedException e) {
      return Sdr.NONE;
    }
  }

  private static Stream<Sensor> polled(Sdr sdr, int lun) {
    return sdr.sensors().stream()
        .filter(sensor -> sensor.isPolled() && sensor.address().lun() == lun);
  }

  private static List<String> requests(Sdr sdr, int lun) {
    var requests = new ArrayList<String>();
    if (lun == 0) {
      requests.add(Ipmitool.SDR_INFO);
      requests.addAll(SelCursor.REQUESTS);
    }
    polled(sdr, lun).forEach(each -> requests.add(Ipmitool.sensorReading(each.address().number())));
    return requests;
  }

  /** A BMC with more than 255 sensors spreads them over logical units, and a run asks one. */
  private static List<SensorReading> readings(
      Sdr sdr, Map<String, Bytes> ofFirstUnit, Ipmitool ipmitool) throws IOException {
    var readings = new ArrayList<SensorReading>();
    for (int lun = 0; lun < 4; lun++) {
      List<Sensor> sensors = polled(sdr, lun).toList();
      Map<String, Bytes> replies =
          lun == 0 || sensors.isEmpty() ? ofFirstUnit : ipmitool.send(lun, requests(sdr, lun));
      for (Sensor sensor : sensors) {
        Optional.ofNullable(replies.get(Ipmitool.sensorReading(sensor.address().number())))
            .flatMap(reply -> SensorReading.parse(sensor, reply))
            .ifPresent(readings::add);
      }
    }
    return readings;
  }

  /** Taking a failed part out does not end its fault. A sound one in its place does. */
  private static List<Finding> judge(List<Finding> earlier, List<SensorReading> readings) {
    List<SensorReading> telling = Bays.worthJudging(readings);
    Set<String> judged = names(telling);
    return Unconfirmed.carryOver(
        earlier,
        telling.stream().flatMap(reading -> reading.finding().stream()).toList(),
        fault -> judged.contains(fault.device()));
  }

  private static Set<String> names(List<SensorReading> readings) {
    return readings.stream().map(reading -> reading.sensor().name()).collect(Collectors.toSet());
  }

  private List<LoggedEvent> aged(List<LoggedEvent> events) {
    Duration now = clock.monotonic();
    Duration gap = now.minus(requireNonNullElse(logReadAt, now));
    logReadAt = now;
    Duration watched = Collections.min(List.of(gap, interval.multipliedBy(MAX_INTERVALS_WATCHED)));
    return events.stream().flatMap(event -> event.aged(watched).stream()).toList();
  }
}
