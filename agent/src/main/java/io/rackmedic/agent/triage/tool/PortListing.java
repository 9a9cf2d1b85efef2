package io.rackmedic.agent.triage.tool;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.sense.CheckResult;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the adapters and ports that ibstat, ibstatus or ibv_devinfo lists. */
final class PortListing implements OutputReader {
  private static final Pattern ADAPTER =
      Pattern.compile(
          "(?:CA:? '|hca_id:\\s*|Infiniband device ')([\\w.-]{1,64})'?(?: port (\\d{1,3})"
              + " status:)?");
  private static final Pattern PORT = Pattern.compile("Port (\\d{1,3}):|port:\\s*(\\d{1,3})");
  private static final Pattern FIELD = Pattern.compile("(\\w[\\w \\[\\]]{0,40}):\\s*+(.{0,99})");
  private static final Set<String> KEPT =
      Set.of(
          "ca type",
          "vendor id",
          "vendor part id",
          "board id",
          "system image guid",
          "sys image guid",
          "state",
          "physical state",
          "phys state",
          "rate",
          "link layer");

  /** The fields of a port and of its adapter, by their names in lower case and with spaces. */
  record Listed(String adapter, int number, Map<String, String> fields) {}

  private final Map<String, Listed> ports = new LinkedHashMap<>();
  private String adapter = "adapter";
  private Map<String, String> ofAdapter = new HashMap<>();
  private Map<String, String> fields = ofAdapter;

  @Override
  public boolean take(String line) {
    Matcher heading = ADAPTER.matcher(line);
    Matcher port = PORT.matcher(line);
    Matcher field = FIELD.matcher(line);
    if (heading.matches()) {
      adapter = heading.group(1);
      ofAdapter = new HashMap<>();
      fields = ofAdapter;
      Optional.ofNullable(heading.group(2)).ifPresent(this::beginPort);
    } else if (port.matches()) {
      beginPort(requireNonNullElse(port.group(1), port.group(2)));
    } else if (field.matches()) {
      String name = field.group(1).toLowerCase(Locale.ROOT).replace('_', ' ');
      if (KEPT.contains(name)) {
        fields.putIfAbsent(name, field.group(2));
      }
      // An error message has the form of a field too.
      return !name.contains("error") && !name.contains("fatal");
    } else {
      return false;
    }
    return true;
  }

  private void beginPort(String number) {
    fields = new HashMap<>(ofAdapter);
    if (ports.size() < MOST_DEVICES) {
      ports.put(adapter + "/" + number, new Listed(adapter, Integer.parseInt(number), fields));
    }
  }

  @Override
  public boolean judge(CheckResult result) {
    if (ports.values().stream().noneMatch(port -> port.fields().containsKey("state"))) {
      return false;
    }
    if (ports.size() == MOST_DEVICES) {
      result.cannotTell(null, "only the first " + MOST_DEVICES + " ports were judged");
    }
    SavedPorts.judge(List.copyOf(ports.values()), result);
    return true;
  }
}
