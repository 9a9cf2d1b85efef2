package io.rackmedic.agent.cable;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.Numbers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what {@code ethtool -m} prints of an SFP, QSFP or CMIS module, and mlx5's {@code -S}. */
public final class EthtoolOutput {
  /** The wording depends on the type of module. Only an SFP has no channels. */
  private static final Pattern RECEIVE =
      Pattern.compile(
          "(?:Rcvr signal avg optical power|Receiver signal average optical power)"
              + " ?(?:\\(Channel \\d{1,2}\\))?");

  private static final Pattern TRANSMIT =
      Pattern.compile("Transmit avg optical power ?\\(Channel \\d{1,2}\\)|Laser output power");

  private static final Pattern DBM = Pattern.compile("(-inf|-?\\d{1,3}\\.\\d{1,4}) dBm");
  private static final Pattern CELSIUS = Pattern.compile("(-?\\d{1,3}\\.\\d{1,4}) degrees C");

  private EthtoolOutput() {}

  /** Either output may be empty. So is the result, if neither says anything of use. */
  public static Optional<LinkReading> parse(String module, String statistics) {
    Map<String, String> fields = Numbers.table(module, ':');
    Optional<LinkReading.Errors> errors = errors(Numbers.table(statistics, ':'));
    if (!fields.containsKey("Identifier") && errors.isEmpty()) {
      return Optional.empty();
    }
    boolean copper =
        Stream.of("Transmitter technology", "Connector")
            .anyMatch(name -> fields.getOrDefault(name, "").contains("(Copper"));
    List<Double> temperature =
        number(CELSIUS, fields.get("Module temperature")).filter(it -> it != 0).stream().toList();
    return Optional.of(
        new LinkReading(
            true,
            Cable.of(fields.get("Vendor name"), fields.get("Vendor PN"), fields.get("Vendor SN"))
                .orElse(null),
            level(temperature, fields, "Module temperature", CELSIUS),
            copper ? Level.NONE : level(lanes(module, RECEIVE), fields, "Laser rx power", DBM),
            copper ? Level.NONE : level(lanes(module, TRANSMIT), fields, "Laser output power", DBM),
            errors.orElse(null)));
  }

  private static Optional<LinkReading.Errors> errors(Map<String, String> counters) {
    Function<String, Optional<Double>> count =
        name -> Numbers.parse(counters.getOrDefault(name, "")).map(Numbers::unsigned);
    return count
        .apply("rx_pcs_symbol_err_phy")
        .map(effective ->
            new LinkReading.Errors(
                effective,
                count.apply("rx_corrected_bits_phy").orElse(null),
                count.apply("link_down_events_phy").orElse(null),
                count
                    .apply("rx_bits_phy")
                    .filter(bits -> bits > 0)
                    .map(bits -> effective / bits)
                    .orElse(null)));
  }

  private static List<Double> lanes(String module, Pattern name) {
    return module
        .lines()
        .map(line -> line.split(":", 2))
        .filter(field -> field.length == 2 && name.matcher(field[0].strip()).matches())
        .flatMap(field -> number(DBM, field[1]).stream())
        .toList();
  }

  private static Level level(
      List<Double> values, Map<String, String> fields, String name, Pattern unit) {
    return Level.of(
        values,
        number(unit, fields.get(name + " low alarm threshold")).orElse(null),
        number(unit, fields.get(name + " high alarm threshold")).orElse(null));
  }

  private static Optional<Double> number(Pattern unit, @Nullable String field) {
    return unit.matcher(requireNonNullElse(field, ""))
        .results()
        .findFirst()
        .map(found -> found.group(1))
        .map(text -> text.equals("-inf") ? Level.NO_LIGHT : Double.parseDouble(text));
  }
}
