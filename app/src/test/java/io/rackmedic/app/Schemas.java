package io.rackmedic.app;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rackmedic.collector.alertmanager.Notification;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.collector.replay.ReplayRequest;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.Accepted;
import io.rackmedic.core.api.ApiError;
import io.rackmedic.core.api.Explanation;
import io.rackmedic.core.api.FactsView;
import io.rackmedic.core.api.FleetReport;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Measurements;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.Released;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.api.Rma;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.api.SettingsView;
import io.rackmedic.core.api.SuccessRate;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.api.TokenView;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.job.JobReport;
import io.rackmedic.core.text.Word;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON Schema of the API's records, as the OpenAPI document must have it. */
final class Schemas {
  /** The bodies of requests and answers. What they refer to follows from them. */
  static final List<Class<?>> BODIES =
      List.of(
          ApiError.class,
          Overview.class,
          NodeView.Page.class,
          FactsView.Page.class,
          Explanation.class,
          Measurements.class,
          SavedCapture.class,
          HistoryEntry.Page.class,
          Repair.Page.class,
          SuccessRate.Page.class,
          Incident.Page.class,
          JobReport.class,
          JobReport.Link.class,
          TokenView.Page.class,
          TestRun.class,
          AcceptanceReport.class,
          AcceptanceReport.Page.class,
          Requests.Nodes.class,
          Accepted.class,
          Requests.Acceptance.class,
          Requests.Acknowledgement.class,
          Requests.NewHold.class,
          Requests.Release.class,
          Released.class,
          Requests.Rejection.class,
          Requests.Approval.class,
          Requests.NewRepair.class,
          Requests.Return.class,
          Requests.Switching.class,
          Requests.NewToken.class,
          Notification.class,
          Notification.Receipt.class,
          ReplayRequest.class,
          ReplayReport.class,
          Rollout.class,
          Rollout.Page.class,
          Rollout.Change.class,
          FleetReport.class,
          Rma.Bundle.class,
          Rma.Page.class,
          Requests.Drain.class,
          Requests.NewTicket.class,
          SettingsView.class,
          SettingsView.Tested.class);

  /** A list that a request leaves out is empty. */
  private static final List<Class<?>> ONLY_READ =
      List.of(
          Requests.Acceptance.class,
          Requests.NewRepair.class,
          Requests.NewTicket.class,
          TestRequest.class,
          PolicySettings.class,
          Notification.Alert.class,
          Notification.class);

  /** Generated clients use the schemas' names, so those stay when a record is renamed. */
  private static final Map<String, String> PUBLISHED_NAMES =
      Map.of(
          "Requests",
          "Request",
          "Remediation",
          "Care",
          "SchedulerStatus",
          "Standing",
          "Escalation",
          "Summons",
          "AutomationSwitch",
          "Switch");

  final Map<String, Object> byName = new TreeMap<>();
  final Map<String, Class<?>> types = new HashMap<>();

  Schemas() {
    BODIES.forEach(this::of);
  }

  private Map<String, Object> of(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      return generic.getRawType() == Map.class
          ? new TreeMap<>(Map.of("type", "object", "additionalProperties", of(arguments[1])))
          : new TreeMap<>(Map.of("type", "array", "items", of(arguments[0])));
    }
    Class<?> plain = (Class<?>) type;
    return switch (plain.getSimpleName()) {
      case "String" -> Map.of("type", "string");
      case "Instant" -> Map.of("type", "string", "format", "date-time");
      case "boolean", "Boolean" -> Map.of("type", "boolean");
      case "int", "Integer", "long", "Long" -> Map.of("type", "integer");
      case "double", "Double", "BigDecimal" -> Map.of("type", "number");
      default -> Map.of("$ref", "#/components/schemas/" + declare(plain));
    };
  }

  private String declare(Class<?> type) {
    String name = type.getName().replaceAll(".*\\.|\\$", "");
    for (var published : PUBLISHED_NAMES.entrySet()) {
      name = name.replaceFirst("^" + published.getKey(), published.getValue());
    }
    if (types.putIfAbsent(name, type) == null) {
      byName.put(
          name,
          type.isEnum()
              ? Map.of(
                  "type",
                  "string",
                  "enum",
                  Stream.of(type.getEnumConstants()).map(word -> ((Word) word).word()).toList())
              : type.isSealed()
                  ? Map.of(
                      "oneOf",
                      Stream.of(type.getPermittedSubclasses())
                          .sorted(Comparator.comparing(Class::getName))
                          .map(this::of)
                          .toList())
                  : record(type == Finding.class ? Finding.Published.class : type));
    }
    return name;
  }

  private Map<String, Object> record(Class<?> type) {
    var properties = new LinkedHashMap<String, Object>();
    var required = new ArrayList<String>();
    JsonTypeName action = type.getAnnotation(JsonTypeName.class);
    if (action != null) {
      properties.put("name", Map.of("const", action.value()));
      required.add("name");
    }
    for (RecordComponent field : type.getRecordComponents()) {
      properties.put(field.getName(), of(field.getGenericType()));
      if (!field.getAnnotatedType().isAnnotationPresent(Nullable.class)
          && !(ONLY_READ.contains(type) && field.getGenericType() instanceof ParameterizedType)) {
        required.add(field.getName());
      }
    }
    return Map.of("type", "object", "required", required, "properties", properties);
  }
}
