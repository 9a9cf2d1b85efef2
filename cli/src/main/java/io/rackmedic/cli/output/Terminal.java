package io.rackmedic.cli.output;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Standard output as a person reads it. Whatever a node said is made printable on its way out. */
public final class Terminal {
  private static final int WIDTH = 100;

  private final PrintWriter out;
  private final boolean coloured;

  public Terminal(PrintWriter out, boolean coloured) {
    this.out = out;
    this.coloured = coloured;
  }

  /** The meaning of a piece of text. Colour only repeats what the words say. */
  public enum Tone {
    PLAIN(""),
    STRONG("1"),
    FAINT("2"),
    GOOD("32"),
    WARNING("33"),
    BAD("1;31"),
    DOUBTFUL("35");

    private final String code;

    Tone(String code) {
      this.code = code;
    }
  }

  /** A piece of a line. */
  public record Span(String text, Tone tone) {
    public Span {
      text = Texts.printable(text);
    }

    public static Span plain(String text) {
      return new Span(text, Tone.PLAIN);
    }

    /** A table's row in which no cell has a colour. */
    public static List<Span> row(String... cells) {
      return Stream.of(cells).map(Span::plain).toList();
    }

    public static Span of(Health health) {
      return new Span(
          health.word(),
          switch (health) {
            case HEALTHY -> Tone.GOOD;
            case DEGRADED -> Tone.WARNING;
            case FAILED -> Tone.BAD;
            case UNKNOWN -> Tone.DOUBTFUL;
          });
    }

    public static Span of(Severity severity) {
      return switch (severity) {
        case INFO -> new Span(severity.word(), Tone.FAINT);
        case DEGRADED -> of(Health.DEGRADED);
        case FAILED -> of(Health.FAILED);
      };
    }

    public static Span of(Outcome outcome) {
      return new Span(outcome.word(), outcome == Outcome.REPAIRED ? Tone.GOOD : Tone.WARNING);
    }

    public static Span of(TestVerdict verdict) {
      return new Span(verdict.word(), of(verdict.health()).tone());
    }

    public Span padded(int width) {
      return new Span(text + " ".repeat(Math.max(0, width - text.length())), tone);
    }
  }

  public void line(String text) {
    line(Span.plain(text));
  }

  public void line(Span... spans) {
    out.println(Stream.of(spans).map(this::paint).collect(joining()).stripTrailing());
  }

  /** A label in the margin, and text wrapped beside it. */
  public void paragraph(Span label, int margin, String text) {
    Span lead = label.padded(margin);
    var row = new StringBuilder();
    for (String word : Texts.words(Texts.printable(text))) {
      if (!row.isEmpty() && margin + row.length() + word.length() > WIDTH) {
        line(lead, Span.plain(row.toString()));
        lead = Span.plain("").padded(margin);
        row.setLength(0);
      }
      row.append(word).append(' ');
    }
    line(lead, Span.plain(row.toString()));
  }

  /** Aligned columns under blank-separated headings. */
  public void table(String headings, List<List<Span>> rows) {
    var all = new ArrayList<List<Span>>();
    all.add(Texts.words(headings).stream().map(heading -> new Span(heading, Tone.STRONG)).toList());
    all.addAll(rows);
    int[] widths =
        IntStream.range(0, all.getFirst().size())
            .map(column ->
                all.stream().mapToInt(row -> row.get(column).text().length() + 2).max().orElse(0))
            .toArray();
    for (List<Span> row : all) {
      line(
          IntStream.range(0, widths.length)
              .mapToObj(column -> row.get(column).padded(widths[column]))
              .toArray(Span[]::new));
    }
  }

  private String paint(Span span) {
    return coloured && span.tone() != Tone.PLAIN
        ? "\033[" + span.tone().code + "m" + span.text() + "\033[0m"
        : span.text();
  }
}
