package io.rackmedic.runtime.process;

import io.rackmedic.core.text.Texts;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.temporal.ChronoUnit;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** One line an entry, on standard error. Libraries speak only to warn. */
public final class Logging {
  // Held here because the log manager forgets a logger, and its level, once nobody else does.
  private static final Logger OURS = Logger.getLogger("io.rackmedic");

  private Logging() {}

  public static void install() {
    Logger root = Logger.getLogger("");
    Stream.of(root.getHandlers()).forEach(root::removeHandler);
    var handler = new ConsoleHandler();
    handler.setFormatter(new OneLine());
    root.addHandler(handler);
    root.setLevel(Level.WARNING);
    OURS.setLevel(Level.INFO);
  }

  /** For a command that prints its own progress. */
  public static void quiet() {
    OURS.setLevel(Level.SEVERE);
  }

  /** For a command with too many nodes to tell of each. */
  public static void warningsOnly() {
    OURS.setLevel(Level.WARNING);
  }

  private static final class OneLine extends Formatter {
    @Override
    public String format(LogRecord entry) {
      var text = new StringWriter();
      text.append(entry.getInstant().truncatedTo(ChronoUnit.SECONDS) + " " + entry.getLevel() + " ")
          .append(Texts.printable(String.valueOf(formatMessage(entry))))
          .append('\n');
      if (entry.getThrown() != null) {
        entry.getThrown().printStackTrace(new PrintWriter(text));
      }
      return text.toString();
    }
  }
}
