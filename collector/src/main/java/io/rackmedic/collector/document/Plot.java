package io.rackmedic.collector.document;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.Medians;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One figure of every device, node by node, beside the fleet's. All positions are in the SVG's
 * units.
 */
public record Plot(
    String title,
    String subtitle,
    List<Tick> ticks,
    List<Label> columns,
    List<Dot> dots,
    List<Label> remarks,
    Tick median) {
  private static final double LEFT = 92;
  private static final double RIGHT = 500;
  private static final double TOP = 14;
  private static final double BOTTOM = 150;
  private static final int MOST_LABELS = 5;

  /** Of the median. A narrower axis would make noise look like a difference. */
  private static final double LEAST_SPAN = 0.2;

  /** A height on the axis. */
  public record Tick(long y, String text) {}

  /** The anchor is SVG's: start, middle or end. */
  public record Label(long x, long y, String anchor, String text) {}

  /** Its style is a verdict's word, or {@code fleet}. */
  public record Dot(long x, long y, String style, String text) {}

  /** One device's figure. */
  record Point(String node, String device, TestVerdict verdict, double value) {}

  private record Axis(double low, double high) {
    long y(double value) {
      return Math.round(BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low));
    }
  }

  static Plot of(
      String title, String subtitle, Figure figure, List<Point> points, List<Double> fleet) {
    List<Double> all = Stream.concat(points.stream().map(Point::value), fleet.stream()).toList();
    double median = Medians.of(all).orElseThrow();
    double margin = Math.max(1e-9, LEAST_SPAN / 2 * Math.abs(median));
    var axis =
        new Axis(
            Math.min(Collections.min(all) - margin / 2, median - margin),
            Math.max(Collections.max(all) + margin / 2, median + margin));
    List<String> nodes = points.stream().map(Point::node).distinct().toList();
    double width =
        (RIGHT - LEFT) / (nodes.size() + (fleet.isEmpty() ? 0 : Math.max(1, nodes.size() / 6.0)));
    double fleetLeft = LEFT + width * nodes.size();

    var dots = new ArrayList<Dot>();
    var remarks = new ArrayList<Label>();
    for (int peer = 0; peer < fleet.size(); peer++) {
      dots.add(
          new Dot(
              spread(fleetLeft, RIGHT - fleetLeft, peer, fleet.size()),
              axis.y(fleet.get(peer)),
              "fleet",
              "another node: " + figure.format(fleet.get(peer))));
    }
    Map<String, List<Point>> byNode = points.stream().collect(Collectors.groupingBy(Point::node));
    for (Point point : points.stream().sorted(Comparator.comparing(Point::verdict)).toList()) {
      List<Point> siblings = requireNonNull(byNode.get(point.node()));
      long x =
          spread(
              LEFT + width * nodes.indexOf(point.node()),
              width,
              siblings.indexOf(point),
              siblings.size());
      long y = axis.y(point.value());
      String name = point.node() + " " + point.device();
      dots.add(new Dot(x, y, point.verdict().word(), name + ": " + figure.format(point.value())));
      boolean standsOut =
          point.verdict() != TestVerdict.PASSED && Math.abs(point.value() - median) > margin / 2;
      if (standsOut && remarks.stream().noneMatch(other -> Math.abs(other.y() - y - 4) < 12)) {
        boolean onTheLeft = x < (LEFT + RIGHT) / 2;
        remarks.add(new Label(x + (onTheLeft ? 8 : -8), y + 4, onTheLeft ? "start" : "end", name));
      }
    }
    int every = Math.ceilDiv(nodes.size(), fleet.isEmpty() ? MOST_LABELS : MOST_LABELS - 1);
    Stream<Label> columns =
        IntStream.range(0, nodes.size())
            .filter(column -> column % every == 0)
            .mapToObj(
                column -> below(LEFT + width * (column + 0.5), Texts.clip(nodes.get(column), 14)));
    return new Plot(
        title,
        subtitle,
        Stream.of(axis.low(), axis.high())
            .map(value -> new Tick(axis.y(value), figure.format(value)))
            .toList(),
        Stream.concat(
                columns,
                fleet.isEmpty()
                    ? Stream.empty()
                    : Stream.of(below((fleetLeft + RIGHT) / 2, "fleet")))
            .toList(),
        dots,
        remarks,
        new Tick(axis.y(median), figure.format(median)));
  }

  private static long spread(double left, double width, int index, int count) {
    return Math.round(left + width * (0.2 + 0.6 * (index + 0.5) / count));
  }

  private static Label below(double x, String text) {
    return new Label(Math.round(x), Math.round(BOTTOM + 18), "middle", text);
  }
}
