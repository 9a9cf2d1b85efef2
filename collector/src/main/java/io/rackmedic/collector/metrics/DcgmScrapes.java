package io.rackmedic.collector.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.collector.fleet.Exposition;
import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.SeriesTable;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Scrapes under dcgm-exporter's names. It belongs to the HTTP port's event loop. */
public final class DcgmScrapes {
  /** A table's labels never change, so they are translated at its first scrape and go with it. */
  private final Map<SeriesTable, List<DcgmGpu>> gpus = new WeakHashMap<>();

  private final List<Scrape.Family> families =
      IntStream.range(0, DcgmField.ALL.size()).mapToObj(this::family).toList();

  public Scrape of(Stream<FleetView.Entry> nodes) {
    return new Scrape(families, nodes);
  }

  private Scrape.Family family(int place) {
    DcgmField field = DcgmField.ALL.get(place);
    byte[] name = field.name().getBytes(UTF_8);
    return new Scrape.Family(
        Exposition.header(field.name(), field.help(), field.type()),
        (node, out) -> {
          for (DcgmGpu gpu :
              gpus.computeIfAbsent(
                  node.readings(), table -> DcgmGpu.allOf(node.view().name(), table))) {
            gpu.write(place, name, node.readings(), out);
          }
        });
  }
}
