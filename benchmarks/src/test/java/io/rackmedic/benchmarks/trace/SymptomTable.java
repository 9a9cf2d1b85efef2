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
  private static final FaultTrace.Label FOUND_BY_US = new FaultTrace.Label("GPU", "GPU xid Error");

  /**
   * One label's symptom.
   *
   * @param log what the kernel logs with it
   * @param finds a fault counts as found only by one of these
   */
  record Row(Symptom symptom, List<String> log, List<FindingKind> finds, boolean namesACause) {
    /** A label that the table lacks is played as a fault that nothing shows. */
    static final Row UNLISTED = new Row(Symptom.NONE, List.of(), List.of(), true);

    /** Otherwise a person drains the node, and its host shows nothing. */
    boolean isOnTheHost() {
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
      Symptom symptom = row.required("symptom").word(Symptom.class);
      rows.put(
          new FaultTrace.Label(row.required("class").text(), row.required("desc").text()),
          new Row(
              symptom,
              listOf(keys.get("log")).map(Value::text).toList(),
              listOf(keys.get("finds")).map(kind -> kind.word(FindingKind.class)).toList(),
              symptom != Symptom.TAKEN_OUT));
    }
    return new SymptomTable(rows);
  }

  private static Stream<Value> listOf(Value optional) {
    return optional == null ? Stream.empty() : optional.list().stream();
  }

  /** The faults that name no cause show as an Xid too, and so load the limit and the scores. */
  SymptomTable withUnnamedFound() {
    Row xid = rowOf(FOUND_BY_US);
    var changed = new HashMap<>(rows);
    changed.replaceAll((_, row) ->
        row.namesACause() ? row : new Row(xid.symptom(), xid.log(), xid.finds(), false));
    return new SymptomTable(changed);
  }

  Row rowOf(FaultTrace.Label label) {
    return rows.getOrDefault(label, Row.UNLISTED);
  }
}
