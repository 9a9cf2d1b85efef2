package io.rackmedic.collector.job;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.job.JobReport.Confidence;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.reading.Metric;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the ports that are slower than their fellows, and the devices that count more errors. */
final class SlowLinks {
  /** An error here and there costs no time. It must also be this many times the usual. */
  private static final double MANY_ERRORS = 10;

  private SlowLinks() {}

  static Stream<Suspect> between(JobSample before, JobSample after) {
    Stream<Suspect> ofGpus =
        Stream.of(
                gpuErrors(before, after, Metric.GPU_NVLINK_ERRORS, "NVLink errors"),
                gpuErrors(before, after, Metric.GPU_PCIE_REPLAYS, "PCIe replays"),
                gpuErrors(before, after, Metric.GPU_ECC_CORRECTED, "corrected memory errors"))
            .flatMap(suspects -> suspects);
    // A job on one node does not use the fabric.
    boolean usesPorts =
        after.ports().values().stream().map(PortSample::node).distinct().count() > 1;
    Stream<Suspect> ofPorts =
        after.ports().values().stream()
            .filter(_ -> usesPorts)
            .collect(Collectors.groupingBy(PortSample::sort))
            .values()
            .stream()
            .flatMap(alike -> Stream.concat(slowPorts(alike), portErrors(before, alike)));
    return Stream.concat(ofGpus, ofPorts);
  }

  private static Stream<Suspect> slowPorts(List<PortSample> alike) {
    var rates = new Fellows(alike, PortSample::gbps);
    return alike.stream()
        .filter(port -> port.gbps() < rates.medianBeside(port.gbps()))
        .map(port ->
            suspect(
                port,
                String.format(
                    Locale.ROOT,
                    "runs at %.0f Gb/s, against %.0f for the job's other ports",
                    port.gbps(),
                    rates.medianBeside(port.gbps()))));
  }

  private static Stream<Suspect> portErrors(JobSample before, List<PortSample> alike) {
    return rising(
        alike,
        port -> port.errors() - requireNonNullElse(before.ports().get(port.key()), port).errors(),
        "link errors",
        SlowLinks::suspect);
  }

  private static Suspect suspect(PortSample port, String what) {
    String name = port.port().name();
    return Suspect.of(port.node(), name, Confidence.POSSIBLE, "Port " + name + " " + what + ".");
  }

  private static Stream<Suspect> gpuErrors(
      JobSample before, JobSample after, Metric counter, String noun) {
    return rising(
        List.copyOf(after.gpus().values()),
        gpu ->
            gpu.get(counter) - requireNonNullElse(before.gpus().get(gpu.key()), gpu).get(counter),
        noun,
        (gpu, what) ->
            Suspect.of(
                gpu.node(), gpu.gpu().pci(), Confidence.POSSIBLE, gpu.name() + " " + what + "."));
  }

  private static <T> Stream<Suspect> rising(
      List<T> alike,
      ToDoubleFunction<T> rise,
      String noun,
      BiFunction<T, String, Suspect> suspect) {
    var rises = new Fellows(alike, rise);
    return alike.stream()
        .flatMap(device -> {
          double own = rise.applyAsDouble(device);
          double usual = rises.medianBeside(own);
          return own >= MANY_ERRORS * Math.max(1, usual)
              ? Stream.of(
                  suspect.apply(
                      device,
                      String.format(
                          Locale.ROOT,
                          "counted %,.0f %s while it was watched, against %,.0f for the job's"
                              + " others",
                          own,
                          noun,
                          usual)))
              : Stream.empty();
        });
  }
}
