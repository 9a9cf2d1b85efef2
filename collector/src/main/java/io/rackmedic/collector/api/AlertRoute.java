package io.rackmedic.collector.api;

import io.rackmedic.collector.alertmanager.AlertMapping;
import io.rackmedic.collector.alertmanager.AlertOutcome;
import io.rackmedic.collector.alertmanager.Notification;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.vertx.ext.web.RoutingContext;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;

/** {@code POST alertmanager}. Alertmanager tries again after a 5xx, and never after a 4xx. */
public final class AlertRoute {
  /** Each may be megabytes long. */
  private static final int MAX_WAITING = 16;

  private final AlertMapping mapping;
  private final Fleet fleet;
  private final SerialWorker fleetThread;
  private final Meters meters;
  private final Clock clock;
  private int waiting;

  public AlertRoute(
      AlertMapping mapping, Fleet fleet, SerialWorker fleetThread, Meters meters, Clock clock) {
    this.mapping = mapping;
    this.fleet = fleet;
    this.fleetThread = fleetThread;
    this.meters = meters;
    this.clock = clock;
  }

  /** Before the body is read. */
  void makeRoom(RoutingContext request) {
    if (waiting >= MAX_WAITING) {
      throw new RejectedExecutionException("too many notifications are waiting");
    }
    waiting++;
    request.addEndHandler(_ -> waiting--);
    request.next();
  }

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
    Optional<String> node = mapping.nodeOf(alert, name -> fleet.view().find(name).isPresent());
    if (translated.isEmpty() || node.isEmpty()) {
      return translated.isEmpty() ? AlertOutcome.UNMAPPED : AlertOutcome.UNKNOWN_NODE;
    }
    fleet.hearOf(node.get(), new Input.Alerted(translated.get()));
    return alert.status() == Notification.Status.FIRING
        ? AlertOutcome.FIRING
        : AlertOutcome.RESOLVED;
  }
}
