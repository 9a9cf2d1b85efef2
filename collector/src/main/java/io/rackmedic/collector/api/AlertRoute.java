package io.rackmedic.collector.api;

import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.outside.AlertMapping;
import io.rackmedic.collector.outside.AlertOutcome;
import io.rackmedic.collector.outside.Notification;
import io.rackmedic.collector.policy.Input;
import io.rackmedic.collector.policy.OutsideAlert;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.vertx.ext.web.RoutingContext;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** {@code POST alertmanager}. Alertmanager tries again after a 5xx, and never after a 4xx. */
public record AlertRoute(
    AlertMapping mapping, Fleet fleet, SerialWorker fleetThread, Meters meters, Clock clock) {
  void take(RoutingContext request) {
    Notification body = Replies.body(request, Notification.class);
    if (!body.version().equals("4")) {
      throw new BadInputException("This takes version 4 of Alertmanager's webhook.");
    }
    Replies.later(
        request,
        fleetThread.ask(() -> {
          List<AlertOutcome> outcomes =
              fleet.durably(() -> body.alerts().stream().map(this::take).toList());
          outcomes.forEach(meters::count);
          return new Notification.Receipt(
              Collections.frequency(outcomes, AlertOutcome.FIRING),
              Collections.frequency(outcomes, AlertOutcome.RESOLVED),
              Collections.frequency(outcomes, AlertOutcome.UNMAPPED),
              Collections.frequency(outcomes, AlertOutcome.UNKNOWN_NODE));
        }));
  }

  private AlertOutcome take(Notification.Alert alert) {
    Optional<OutsideAlert> translated = mapping.translate(alert, clock.now());
    Optional<String> node = mapping.nodeOf(alert, name -> fleet.board().find(name).isPresent());
    if (translated.isEmpty() || node.isEmpty()) {
      return translated.isEmpty() ? AlertOutcome.UNMAPPED : AlertOutcome.UNKNOWN_NODE;
    }
    fleet.hearOf(node.get(), new Input.Alerted(translated.get()));
    return alert.status() == Notification.Status.FIRING
        ? AlertOutcome.FIRING
        : AlertOutcome.RESOLVED;
  }
}
