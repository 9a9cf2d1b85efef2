package io.rackmedic.collector.policy.node;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Mandate;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One step of the policy while it runs: the node's latest state, the effects so far, and what
 * depends on the time. Changing the node replaces a part of it, so read {@link #node} again
 * afterwards.
 */
public final class Transaction {
  private static final Duration ORDER_VALIDITY = Duration.ofMinutes(1);

  private final Site site;
  private final Limits limits;
  private final HealingConfig healing;
  private final List<Guard> guards;
  private final StepContext context;
  private final List<Effect> effects = new ArrayList<>();
  private final List<CollectorMessage.Order> orders = new ArrayList<>();
  private NodeState node;
  private boolean needsGuidance;
  private @Nullable List<Finding.Key> accepted;

  public Transaction(
      NodeState node,
      Site site,
      Limits limits,
      HealingConfig healing,
      List<Guard> guards,
      StepContext context) {
    this.node = node;
    this.site = site;
    this.limits = limits;
    this.healing = healing;
    this.guards = guards;
    this.context = context;
  }

  public NodeState node() {
    return node;
  }

  /** For code that runs only while there is one. */
  public TreatmentState treatment() {
    return requireNonNull(node.treatment());
  }

  public void set(NodeState.Part part) {
    node = node.with(part);
  }

  public void set(TreatmentState.Part part) {
    setTreatment(treatment().with(part));
  }

  public void setTreatment(@Nullable TreatmentState treatment) {
    node = node.withTreatment(treatment);
  }

  /** Opens a treatment with no plan yet, in place of any other. */
  public void open(boolean drains, Mandate mandate, Phase phase) {
    setTreatment(TreatmentState.open(context.nextId(), drains, mandate, phase, now()));
    set(node.waits().with(null, false));
  }

  public Site site() {
    return site;
  }

  public Limits limits() {
    return limits;
  }

  public HealingConfig healing() {
    return healing;
  }

  public List<Guard> guards() {
    return guards;
  }

  public StepContext context() {
    return context;
  }

  public StepContext.Others fleet() {
    return context.fleet();
  }

  public Instant now() {
    return context.now();
  }

  /** Time while this collector was not watching does not count. */
  public Instant endOf(Instant since, Duration wait) {
    return Collections.max(List.of(since, context.watchedSince())).plus(wait);
  }

  public boolean hasPassed(Instant since, Duration wait) {
    return !endOf(since, wait).isAfter(now());
  }

  /**
   * A report that describes the node as it is now, with no action running. Most decisions need one.
   * {@code TreatmentMachine.beforePhase} lists what a treatment may do without it.
   */
  public Optional<NodeReport> freshReport() {
    Session session = node.connection().session();
    boolean current = session != null && session.current() && !isOutOfTouch();
    return Optional.ofNullable(current ? node.connection().report() : null)
        .filter(report -> report.busyWith() == null && node.testUse().orderId() == null);
  }

  /**
   * What is heard first after a gap may have waited all through it, in the network or in our own
   * queue, with news behind it. The rest gets a heartbeat's time to follow.
   */
  public boolean isOutOfTouch() {
    return hasFallenQuiet() || node.connection().isCatchingUp();
  }

  public boolean hasFallenQuiet() {
    return node.lastHeard().isBefore(context.watchedSince())
        || node.lastHeard().plus(context.heartbeat().multipliedBy(2)).isBefore(now());
  }

  /** Why the node's silence is expected, until it is overdue. One that is powered down never is. */
  public @Nullable String awayReason() {
    return node.isUp()
        ? null
        : switch (node.scheduler().power()) {
          case OFF -> "the scheduler has powered it down";
          case BOOTING -> hasJustLeft() ? "the scheduler is booting it" : null;
          case ON -> hasJustLeft() ? "it was shut down cleanly or is rebooting" : null;
        };
  }

  public boolean hasJustLeft() {
    Instant leftAt = node.connection().leftAt();
    return leftAt != null && leftAt.plus(healing.away()).isAfter(now());
  }

  public void add(Effect effect) {
    effects.add(effect);
  }

  public HistoryEntry entry(Instant at, HistoryEntry.Type type, String summary) {
    return HistoryEntry.note(node.name(), at, type, summary);
  }

  public void note(HistoryEntry.Type type, String summary) {
    remember(entry(now(), type, summary));
  }

  public void remember(HistoryEntry entry) {
    add(new Effect.Remember(entry));
  }

  /** Adds to the treatment's own log. */
  public void log(String text) {
    set(treatment().log().adding(now(), text));
  }

  public void send(CollectorMessage message) {
    if (node.connection().session() != null) {
      add(new Effect.Send(message));
    }
  }

  /** Sends a command that the node will refuse if it comes late. */
  public void order(String id, Action action, @Nullable String orderedBy) {
    long silence = Math.max(0, Duration.between(node.lastHeard(), now()).toMillis());
    long expiry =
        requireNonNull(node.connection().session()).uptimeMillis()
            + silence
            + ORDER_VALIDITY.toMillis();
    orders.add(
        new CollectorMessage.Order(id, context.epoch(), node.bootId(), expiry, action, orderedBy));
  }

  /** Has the agent told of its baseline, its hold and its drain at the end of the step. */
  public void sendGuidance() {
    needsGuidance = true;
  }

  /** The same, with the faults that it is to forget. Null stands for all of them. */
  public void sendAccepted(@Nullable List<Finding.Key> faults) {
    accepted = faults;
    sendGuidance();
    // Its last report still shows what has just been accepted.
    set(node.connection().overtaken());
  }

  public CollectorMessage.Guidance guidance(@Nullable String drain) {
    return new CollectorMessage.Guidance(
        node.hardware().baseline(), node.holds().central(), drain, accepted);
  }

  /** The orders come last, since a node that still believed in its hold would refuse them. */
  public List<Effect> finish(@Nullable String drain) {
    if (needsGuidance) {
      send(guidance(drain));
    }
    orders.forEach(this::send);
    return List.copyOf(effects);
  }
}
