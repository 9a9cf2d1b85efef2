package io.rackmedic.cli.client;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * Reads a cabling plan: a sheet with the columns node, port and switch, and perhaps switch port.
 */
final class CablingPlan {
  private static final List<String> NEEDED = List.of("node", "port", "switch");

  private CablingPlan() {}

  static List<TestRequest.PlannedCable> parse(String name, String text) {
    List<List<String>> rows = rows(name, text.replaceFirst("^\\s*sep=.\\R", ""));
    List<String> headings =
        rows.stream()
            .limit(1)
            .flatMap(List::stream)
            .map(heading -> heading.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", ""))
            .toList();
    if (!headings.containsAll(NEEDED)) {
      throw new BadInputException(
          name
              + ": its first line must name the columns node, port and switch, and may name 'switch"
              + " port'.");
    }
    if (!headings.contains("switchport")
        && headings.stream().anyMatch(heading -> heading.matches(".+port|port.+"))) {
      throw new BadInputException(
          name + ": a second column of ports must be called 'switch port'.");
    }
    var cables = new LinkedHashMap<List<String>, TestRequest.PlannedCable>();
    for (int row = 1; row < rows.size(); row++) {
      List<String> cells = rows.get(row);
      UnaryOperator<String> cell =
          heading ->
              headings.contains(heading) && headings.indexOf(heading) < cells.size()
                  ? cells.get(headings.indexOf(heading)).strip()
                  : "";
      if (cells.stream().allMatch(String::isBlank)) {
        continue;
      }
      String place = name + ", row " + (row + 1) + ": ";
      String switchPort = cell.apply("switchport");
      if (NEEDED.stream().map(cell).anyMatch(String::isEmpty) || !switchPort.matches("\\d{0,3}")) {
        throw new BadInputException(
            place
                + "it needs a node, a port and a switch. The switch's port is empty, or its number"
                + " as ibnetdiscover shows it.");
      }
      var cable =
          new TestRequest.PlannedCable(
              cell.apply("node"),
              cell.apply("port"),
              cell.apply("switch"),
              switchPort.isEmpty() ? null : Integer.valueOf(switchPort));
      if (cables.put(List.of(cable.node(), cable.port().replaceFirst("/1$", "")), cable) != null) {
        throw new BadInputException(place + cable.node() + " " + cable.port() + " is there twice.");
      }
    }
    return List.copyOf(cables.values());
  }

  /** Spreadsheets save with commas, semicolons or tabs, depending on their language. */
  private static List<List<String>> rows(String name, String text) {
    char separator =
        (char) text.chars().filter(letter -> ",;\t".indexOf(letter) >= 0).findFirst().orElse(',');
    try (MappingIterator<List<String>> rows =
        new CsvMapper()
            .readerForListOf(String.class)
            .with(CsvParser.Feature.WRAP_AS_ARRAY)
            .with(CsvSchema.emptySchema().withColumnSeparator(separator))
            .readValues(text.stripLeading())) {
      return rows.readAll();
    } catch (IOException e) {
      throw new BadInputException(
          name + " is not CSV: " + Texts.reason(e).lines().findFirst().orElse("") + ".", e);
    }
  }
}
