package io.rackmedic.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Shows one view again and again: in place on a terminal, and elsewhere whenever it has changed.
 */
public final class Screen {
  private static final int DEFAULT_ROWS = 24;

  private final PrintWriter out;
  private List<String> shown = List.of();

  public Screen(PrintWriter out) {
    this.out = out;
  }

  public void show(String heading, Consumer<Terminal> view) {
    var text = new StringWriter();
    view.accept(Output.terminal(new PrintWriter(text)));
    List<String> lines = text.toString().lines().toList();
    if (Output.isScreen()) {
      // Long lines are cut and not wrapped, so that the top, where the worst is, never scrolls
      // away.
      out.print(
          "\033[H\033[?7l"
              + Stream.concat(Stream.of(heading, ""), fitted(lines, Math.max(4, rows() - 3)))
                  .map(line -> line + "\033[K\n")
                  .collect(joining())
              + "\033[J\033[?7h");
    } else if (!lines.equals(shown)) {
      out.println(heading + "\n" + text);
    }
    out.flush();
    shown = lines;
  }

  /** The last line, which is the tally, stays. */
  static Stream<String> fitted(List<String> lines, int room) {
    return lines.size() <= room
        ? lines.stream()
        : Stream.concat(
            lines.stream().limit(room - 2),
            Stream.of("... and " + (lines.size() - room + 1) + " more lines", lines.getLast()));
  }

  /** Asked each time, since the window may have been resized. */
  private static int rows() {
    try {
      Process stty =
          new ProcessBuilder("stty", "size").redirectInput(ProcessBuilder.Redirect.INHERIT).start();
      try (InputStream answer = stty.getInputStream()) {
        String size =
            stty.waitFor(Duration.ofSeconds(1)) ? new String(answer.readAllBytes(), UTF_8) : "";
        return size.matches("[1-9]\\d{0,3} \\d+\\s*")
            ? Integer.parseInt(Texts.words(size).getFirst())
            : DEFAULT_ROWS;
      } finally {
        stty.destroy();
      }
    } catch (IOException | InterruptedException e) {
      return DEFAULT_ROWS;
    }
  }
}
