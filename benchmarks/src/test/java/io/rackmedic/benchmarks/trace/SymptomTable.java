package io.rackmedic.benchmarks.trace;

import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How each of a trace's labels is played, from {@code symptoms.yaml}. */
record SymptomTable(Map<FaultTrace.Label, Row> rows) {
  /**
   * One label's symptom.
   *
   * @param log what the kernel logs with it
   * @param finds a fault counts as found only by one of these
   */
  record Row(Symptom symptom, List<String> log, List<FindingKind> finds) {
    /** A label that the table lacks is played as a fault that nothing shows. */
    static final Row UNLISTED = new Row(Symptom.NONE, List.of(), List.of());

    boolean namesACause() {
      return symptom != Symptom.TAKEN_OUT;
    }

    void showOn(Server server) {
      symptom.showOn(server);
      log.forEach(server.host().kernel()::log);
    }
  }

  static SymptomTable load() {
    var rows = new HashMap<FaultTrace.Label, Row>();
    String yaml = TextFiles.resource(SymptomTable.class, "symptoms.yaml");
    for (Value row : Value.ofDocument("symptoms.yaml", yaml).required("rows").list()) {
      Map<String, Value> keys =
          row.mapping(List.of("class", "desc", "symptom", "log", "finds", "restsOn"));
      var _ = row.required("restsOn");
      rows.put(
          new FaultTrace.Label(row.required("class").text(), row.required("desc").text()),
          new Row(
              row.required("symptom").word(Symptom.class),
              listOf(keys.get("log")).map(Value::text).toList(),
              listOf(keys.get("finds")).map(kind -> kind.word(FindingKind.class)).toList()));
    }
    return new SymptomTable(rows);
  }

  private static Stream<Value> listOf(Value optional) {
    return optional == null ? Stream.empty() : optional.list().stream();
  }

  Row rowOf(FaultTrace.Label label) {
    return rows.getOrDefault(label, Row.UNLISTED);
  }
}
