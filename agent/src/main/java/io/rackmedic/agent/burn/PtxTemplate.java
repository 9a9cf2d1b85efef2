package io.rackmedic.agent.burn;

import io.rackmedic.core.text.Texts;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * PTX has no arrays of registers and no macros. So the lines from {@code #for n 4} to {@code #end}
 * are repeated with {@code $n} from 0 to 3. A fourth word after {@code #for} goes between the
 * copies.
 */
final class PtxTemplate {
  private PtxTemplate() {}

  static String expand(String template) {
    return untilEnd(template.lines().iterator());
  }

  private static String untilEnd(Iterator<String> lines) {
    var text = new StringBuilder();
    while (lines.hasNext()) {
      String line = lines.next();
      if (line.equals("#end")) {
        break;
      }
      text.append(
          line.startsWith("#for ") ? repeat(Texts.words(line), untilEnd(lines)) : line + "\n");
    }
    return text.toString();
  }

  private static String repeat(List<String> directive, String body) {
    return IntStream.range(0, Integer.parseInt(directive.get(2)))
        .mapToObj(value -> body.replace("$" + directive.get(1), Integer.toString(value)))
        .collect(Collectors.joining(directive.size() > 3 ? directive.get(3) : ""));
  }
}
