package io.rackmedic.simulator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Protocol;
import io.rackmedic.runtime.process.Version;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One whole agent on a healthy, busy host, whose messages the dormant nodes copy. */
final class TemplateNode implements Transport, Transport.Connection {
  private static final String NAME = "model";
  private static final int TICKS_TO_SETTLE = 10;
  private static final Set<String> VARIED =
      Stream.of(
              Metric.GPU_TEMPERATURE,
              Metric.GPU_MEMORY_TEMPERATURE,
              Metric.GPU_POWER,
              Metric.GPU_SM_ACTIVE,
              Metric.GPU_TENSOR_ACTIVE,
              Metric.GPU_MEMORY_ACTIVE,
              Metric.GPU_ENERGY,
              Metric.PORT_RECEIVED_BYTES,
              Metric.PORT_TRANSMITTED_BYTES,
              Metric.PORT_RECEIVED_PACKETS,
              Metric.PORT_TRANSMITTED_PACKETS)
          .map(Metric::metricName)
          .collect(Collectors.toUnmodifiableSet());

  private final Deque<Runnable> loop = new ArrayDeque<>();
  private final SimulatedNode node;
  private final Boot boot;
  private final int devices;
  private @Nullable Listener listener;
  private List<String> actions = List.of();
  private String report = "";
  private List<Series> series = List.of();
  private double[] values = new double[0];

  TemplateNode(int devices, RandomGenerator random) {
    this.devices = devices;
    SimulatedHost host = SimulatedHost.of(NAME, devices, devices);
    host.work(random, Duration.ofHours(1));
    boot = new Boot(host.files(), Clock.SYSTEM);
    node = new SimulatedNode(host, List.of(this), random, loop::add);
    IntStream.range(0, TICKS_TO_SETTLE).forEach(_ -> tick());
  }

  void tick() {
    node.tick();
    while (!loop.isEmpty()) {
      loop.remove().run();
    }
  }

  Boot boot() {
    return boot;
  }

  AgentMessage.Hello hello(String bootId, String spoolId) {
    return new AgentMessage.Hello(
        Protocol.VERSION, Version.current(), bootId, spoolId, actions, true);
  }

  /** The other node's serial numbers, by the template's. */
  Map<String, String> partsOf(String other) {
    var parts = new HashMap<String, String>();
    for (int index = 0; index < devices; index++) {
      parts.put(
          SimulatedGpus.uuid(NAME, SimulatedGpus.address(index)),
          SimulatedGpus.uuid(other, SimulatedGpus.address(index)));
      parts.put(SimulatedPorts.guid(NAME, index), SimulatedPorts.guid(other, index));
    }
    return parts;
  }

  NodeReport reportWith(Map<String, String> parts) {
    String text = report;
    for (Map.Entry<String, String> part : parts.entrySet()) {
      text = text.replace(part.getKey(), part.getValue());
    }
    return read(text, NodeReport.class);
  }

  Map<Series, Double> readingsWith(Map<String, String> parts) {
    var readings = new LinkedHashMap<Series, Double>();
    for (int id = 0; id < series.size(); id++) {
      Series own = series.get(id);
      if (own.labels().values().stream().anyMatch(parts::containsKey)) {
        var labels = new HashMap<>(own.labels());
        labels.replaceAll((_, value) -> parts.getOrDefault(value, value));
        own = new Series(own.metric(), Map.copyOf(labels));
      }
      readings.put(own, values[id]);
    }
    return readings;
  }

  /** Nodes must differ, or a scrape would compress far better than a real fleet's. */
  void update(Map<Series, Double> readings, long seed) {
    var own = new SplittableRandom(seed);
    int id = 0;
    for (Map.Entry<Series, Double> reading : readings.entrySet()) {
      String metric = reading.getKey().metric();
      double steps =
          metric.equals(Metric.GPU_POWER.metricName()) || metric.endsWith("_ratio") ? 1000 : 1;
      double value =
          VARIED.contains(metric)
              ? Math.rint(values[id] * own.nextDouble(0.85, 1) * steps) / steps
              : values[id];
      if (reading.getValue() != value) {
        reading.setValue(value);
      }
      id++;
    }
  }

  @Override
  public Connection connect(Listener connecting) {
    listener = connecting;
    connecting.opened();
    return this;
  }

  @Override
  public void send(String text) {
    switch (read(text, AgentMessage.class)) {
      case AgentMessage.Hello hello -> {
        actions = hello.actions();
        answer(
            new CollectorMessage.Welcome(
                0, 10_000, new CollectorMessage.Guidance(Baseline.EMPTY, null, null)));
      }
      case AgentMessage.Report latest -> report = Json.write(latest.report());
      case AgentMessage.Readings changed -> {
        series = requireNonNullElse(changed.series(), series);
        values = Arrays.copyOf(values, series.size());
        IntStream.range(0, changed.ids().size())
            .forEach(i -> values[changed.ids().get(i)] = changed.values().get(i));
      }
      default -> answer(new CollectorMessage.Alive(null));
    }
  }

  private void answer(CollectorMessage message) {
    requireNonNull(listener).received(Json.write(message));
  }

  private static <T> T read(String text, Class<T> type) {
    try {
      return Json.read(text, type);
    } catch (MalformedException e) {
      throw new IllegalStateException("an agent cannot read its own words", e);
    }
  }

  @Override
  public void close() {}
}
