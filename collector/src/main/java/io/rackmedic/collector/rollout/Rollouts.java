package io.rackmedic.collector.rollout;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.RolloutOrder;
import io.rackmedic.collector.policy.node.Upgrade;
import io.rackmedic.core.api.ConflictException;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.ProfileFile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rollouts that have not ended. One thread uses it. */
public final class Rollouts {
  private static final int MAX_OPEN = 16;

  /** For how long the last nodes are waited for, if they may yet be able to begin. */
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  /** The fleet, as rollouts need it. */
  public interface Host {
    Optional<NodeState> find(String node);

    Room room();

    Instant now();

    String newId();

    void order(String node, RolloutOrder order);

    /** Has it stored together with the orders that were given before. */
    void save(Rollout rollout);

    void note(String summary);
  }

  private static final class Open {
    final RolloutRequest request;
    final RolloutRules rules;
    final Set<String> nodes;

    /** How those stood that a cancelled rollout has let go. */
    final List<Rollout.Member> released;

    Rollout.Summary summary;
    @Nullable Instant resumedAt;
    @Nullable Instant stalledSince;

    Open(Rollout rollout) {
      request = rollout.request();
      rules = RolloutRules.of(request);
      nodes = Hostlist.expand(request.nodes());
      released = new ArrayList<>(rollout.members());
      summary = rollout.summary();
      resumedAt = rollout.resumedAt();
    }
  }

  private final Host host;
  private final Map<String, Open> open = new LinkedHashMap<>();

  public Rollouts(Host host, List<Rollout> stored) {
    this.host = host;
    stored.forEach(rollout -> open.put(rollout.summary().id(), new Open(rollout)));
  }

  /** What would be done, with the nodes in the order in which they would be taken now. */
  public Rollout plan(RolloutRequest request, String author) {
    RolloutRules rules = RolloutRules.of(request);
    if (request.profile() != null
        && ProfileFile.parse("the profile", request.profile()).rules().isEmpty()) {
      throw new BadInputException("The profile asks for nothing, so every node would meet it.");
    }
    List<NodeState> nodes = Hostlist.expandSome(request.nodes()).stream().map(this::free).toList();
    Room room = host.room();
    var members = new Members(nodes, rules, room.hasScheduler(), Instant.MIN);
    List<Rollout.Member> shown =
        nodes.stream()
            .sorted(
                Comparator.comparing((NodeState node) -> members.obstacle(node).isPresent())
                    .thenComparing(Obstacle.SOONEST_FREE))
            .map(node -> members.show(node, false))
            .toList();
    int most = room.mostAtOnce();
    String limited =
        rules.atOnce() > most
            ? "; the limit on nodes out of service leaves it " + most + " at once"
            : "";
    var summary =
        new Rollout.Summary(
            "",
            Hostlist.compress(nodes.stream().map(NodeState::name).toList()),
            rules.stepsInWords(),
            rules.pace() + limited,
            author,
            Rollout.State.RUNNING,
            "",
            host.now(),
            null,
            Rollout.Counts.of(shown.stream().map(Rollout.Member::status)));
    String note = Decision.of(summary, members, room, host.now()).note();
    return new Rollout(summary.with(Rollout.State.PLANNED, note), request, null, shown);
  }

  private NodeState free(String name) {
    NodeState node =
        host.find(name)
            .orElseThrow(() ->
                new BadInputException("No node is called '" + name + "'. Nothing was changed."));
    Upgrade upgrade = node.maintenance().upgrade();
    if (upgrade != null) {
      Open other = open.get(upgrade.rollout());
      String why =
          other != null && other.summary.state() == Rollout.State.CANCELLED
              ? "%s is still out of service for rollout %s. See 'rackmedic explain %1$s'."
              : "%s is part of rollout %s. Wait for its end, or run 'rackmedic rollout cancel"
                  + " %2$s'.";
      throw new BadInputException(why.formatted(name, upgrade.rollout()));
    }
    return node;
  }

  public Rollout start(RolloutRequest request, String author) {
    Rollout.Summary planned = plan(request, author).summary();
    if (open.size() >= MAX_OPEN) {
      throw new BadInputException(
          MAX_OPEN + " rollouts have not ended, which is the limit. Cancel one.");
    }
    String id = host.newId();
    var rollout = new Open(new Rollout(planned.begunAs(id), request, null, List.of()));
    open.put(id, rollout);
    rollout.nodes.forEach(node -> host.order(node, new RolloutOrder.Join(id)));
    host.note(
        "%s begins on %s, by %s: %s"
            .formatted(id, Texts.clip(planned.nodes(), 400), author, planned.steps()));
    return advance(rollout, true).orElseGet(() -> show(rollout));
  }

  /** Empty if there is no such rollout, or it has ended. */
  public Optional<Rollout> find(String id) {
    return Optional.ofNullable(open.get(id)).map(this::show);
  }

  public Optional<Rollout> change(String id, Rollout.Verb verb, String author) {
    Open rollout = open.get(id);
    if (rollout == null) {
      return Optional.empty();
    }
    Rollout.State before = rollout.summary.state();
    Rollout.State after =
        switch (verb) {
          case PAUSE -> Rollout.State.PAUSED;
          case RESUME -> Rollout.State.RUNNING;
          case CANCEL -> Rollout.State.CANCELLED;
        };
    if (before == after) {
      return find(id);
    }
    if (before == Rollout.State.CANCELLED
        || (before == Rollout.State.HALTED && verb == Rollout.Verb.PAUSE)) {
      throw new ConflictException(
          "Rollout " + id + " is " + before.word() + ". Nothing was changed.");
    }
    if (before == Rollout.State.HALTED && verb == Rollout.Verb.RESUME) {
      rollout.resumedAt = host.now();
    }
    String what = (verb == Rollout.Verb.RESUME ? "resumed" : after.word()) + " by " + author;
    rollout.summary = rollout.summary.with(after, what);
    host.note(id + " was " + what);
    return advance(rollout, true).or(() -> find(id));
  }

  public long halted() {
    return open.values().stream()
        .filter(each -> each.summary.state() == Rollout.State.HALTED)
        .count();
  }

  /** Call it each second. */
  public void advance() {
    for (Open rollout : List.copyOf(open.values())) {
      var _ = advance(rollout, false);
    }
  }

  /** Returns the rollout if it has now ended. */
  private Optional<Rollout> advance(Open rollout, boolean hasChanged) {
    Instant now = host.now();
    Rollout.Summary before = rollout.summary;
    Room room = host.room();
    Decision decision = Decision.of(before, members(rollout, room), room, now);
    decision.orders().forEach(host::order);
    int releasedBefore = rollout.released.size();
    if (decision.state() == Rollout.State.CANCELLED) {
      release(rollout, members(rollout, room), node -> !Members.isUnderWay(node));
    }
    rollout.summary =
        before
            .with(decision.state(), decision.note())
            .with(
                Rollout.Counts.of(
                    Stream.concat(
                        rollout.released.stream().map(Rollout.Member::status),
                        members(rollout, room).all().stream()
                            .map(node -> Members.statusOf(node, false)))),
                null);
    if (decision.state() != before.state()) {
      host.note(
          "%s has halted: %s. See 'rackmedic rollout show %1$s'"
              .formatted(before.id(), decision.note()));
    }
    Instant stalledSince =
        decision.outlook() == Decision.Outlook.STALLED
            ? requireNonNullElse(rollout.stalledSince, now)
            : null;
    rollout.stalledSince = stalledSince;
    if (decision.outlook() == Decision.Outlook.OVER
        || (stalledSince != null && !stalledSince.plus(PATIENCE).isAfter(now))) {
      return Optional.of(end(rollout, members(rollout, room)));
    }
    if (hasChanged || !rollout.summary.equals(before) || rollout.released.size() > releasedBefore) {
      // Until it is released, each node's own document says where it stands.
      host.save(
          new Rollout(
              rollout.summary, rollout.request, rollout.resumedAt, List.copyOf(rollout.released)));
    }
    return Optional.empty();
  }

  private Rollout end(Open rollout, Members members) {
    Rollout.Summary last = rollout.summary;
    release(rollout, members, _ -> true);
    List<Rollout.Member> shown = show(rollout).members();
    Rollout.Counts counts = Rollout.Counts.of(shown.stream().map(Rollout.Member::status));
    Rollout.Summary summary =
        last.state() == Rollout.State.CANCELLED ? last : last.with(Rollout.State.FINISHED, "");
    var ended =
        new Rollout(summary.with(counts, host.now()), rollout.request, rollout.resumedAt, shown);
    open.remove(last.id());

    host.save(ended);
    host.note(last.id() + " has ended: " + counts.describe());
    return ended;
  }

  private void release(Open rollout, Members members, Predicate<NodeState> which) {
    for (NodeState node : members.all().stream().filter(which).toList()) {
      rollout.released.add(members.show(node, true));
      host.order(node.name(), new RolloutOrder.Leave());
    }
  }

  /** A node that has been forgotten is no longer part of it, even if it has joined again. */
  private Members members(Open rollout, Room room) {
    List<NodeState> nodes =
        rollout.nodes.stream()
            .flatMap(name -> host.find(name).stream())
            .filter(node -> node.maintenance().isIn(rollout.summary.id()))
            .toList();
    return new Members(
        nodes,
        rollout.rules,
        room.hasScheduler(),
        requireNonNullElse(rollout.resumedAt, Instant.MIN));
  }

  private Rollout show(Open rollout) {
    Members members = members(rollout, host.room());
    var byName = new HashMap<String, Rollout.Member>();
    rollout.released.forEach(member -> byName.put(member.node(), member));
    members.all().forEach(node -> byName.put(node.name(), members.show(node, false)));
    return new Rollout(
        rollout.summary,
        rollout.request,
        rollout.resumedAt,
        rollout.nodes.stream().flatMap(name -> Stream.ofNullable(byName.get(name))).toList());
  }
}
