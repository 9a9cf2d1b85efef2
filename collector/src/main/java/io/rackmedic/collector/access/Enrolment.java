package io.rackmedic.collector.access;

import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.Secrets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Decides who speaks for a node. */
public final class Enrolment {
  private static final int MAX_TOKENS = 100_000;

  /** A new credential is a write and a line of history. No node boots this often. */
  private static final Duration BETWEEN_RECLAIMS = Duration.ofSeconds(10);

  private static final Duration BETWEEN_NOTES = Duration.ofHours(1);

  /** What an agent presents. */
  public record Claim(String node, String credential, String joinSecret) {
    @Override
    public String toString() {
      return "Claim[" + node + "]";
    }
  }

  /** An HTTP status, and words for the agent's log. */
  public record Rejection(int status, String reason) {}

  public static final Rejection STRANGER =
      new Rejection(401, "neither its credential nor its join token is valid here");

  /**
   * The names that a shared join token may take.
   *
   * @param diskless those that it may take again
   * @param joinable null for any
   */
  public record Names(Set<String> diskless, @Nullable Set<String> joinable) {}

  private final Tokens tokens;
  private final Fleet fleet;
  private final Names names;
  private final Clock clock;
  private final Duration reclaimsFrom;
  private final Map<String, Duration> reclaimedAt = new HashMap<>();
  private final Map<String, Duration> misnamedAt = new HashMap<>();

  /**
   * Enrolment for a collector that has just started.
   *
   * @param silence how long a connection may be quiet before it counts as dead
   */
  public Enrolment(Tokens tokens, Fleet fleet, Names names, Clock clock, Duration silence) {
    this.tokens = tokens;
    this.fleet = fleet;
    this.names = names;
    this.clock = clock;
    // Just after a start every connection is dead, but the rightful owners are on their way back.
    this.reclaimsFrom = clock.monotonic().plus(silence);
  }

  /** Whether the credential is this very node's. It does not block. */
  public boolean isEnrolled(Claim claim) {
    return tokens
        .identify(claim.credential())
        .filter(token -> token.role() == Role.NODE && token.name().equals(claim.node()))
        .isPresent();
  }

  /**
   * Refuses a node's credential under another name. To enrol that name would leave the node's hold
   * and history behind. It does not block, and one thread calls it.
   */
  public Optional<Rejection> misnamed(Claim claim, Executor fleetThread) {
    String owner =
        tokens
            .identify(claim.credential())
            .filter(token -> token.role() == Role.NODE && !token.name().equals(Hostlist.NO_NAME))
            .map(StoredToken::name)
            .orElse(null);
    if (owner == null) {
      return Optional.empty();
    }
    Duration last = misnamedAt.get(owner);
    if (last == null || clock.monotonic().minus(last).compareTo(BETWEEN_NOTES) >= 0) {
      misnamedAt.put(owner, clock.monotonic());
      String summary =
          "an agent with this node's credential calls itself "
              + Texts.printable(Texts.clip(claim.node(), 64))
              + ", and is turned away";
      fleetThread.execute(() -> fleet.note(owner, HistoryEntry.Type.MISNAMED, summary));
    }
    return reject(
        409,
        ("its credential belongs to another name, %s. If the node was renamed, run 'rackmedic"
                + " forget %1$s'. If it is a copy, empty the agent's data folder and restart it")
            .formatted(owner));
  }

  /** What rules out enrolling before any queue is troubled. It does not block. */
  public Optional<Rejection> screen(Claim claim) {
    Optional<StoredToken> token =
        tokens.identify(claim.joinSecret()).filter(found -> found.role().enrols());
    if (token.isEmpty()) {
      return Optional.of(STRANGER);
    }
    if (!Hostlist.isName(claim.node()) || !Secrets.isWellFormed(claim.credential())) {
      return reject(400, "its name or credential is malformed");
    }
    if (token.get().role() == Role.NODE_JOIN) {
      return token.get().name().equals(claim.node())
          ? Optional.empty()
          : reject(403, "its join token is " + token.get().name() + "'s alone");
    }
    if (hasOwnToken(claim.node())) {
      return reject(403, claim.node() + " has a join token of its own, and no other will do");
    }
    return names.joinable() == null || names.joinable().contains(claim.node())
        ? Optional.empty()
        : reject(403, claim.node() + " is not under 'joinable' in the collector's settings");
  }

  private boolean hasOwnToken(String node) {
    return tokens.find(Role.NODE_JOIN, node).isPresent();
  }

  /** Binds the credential to the name. Runs on the fleet's thread. */
  public Optional<Rejection> enrol(Claim claim) {
    if (isEnrolled(claim)) {
      return Optional.empty();
    }
    Optional<Rejection> rejection = screen(claim).or(() -> conflict(claim));
    if (rejection.isEmpty()) {
      boolean again = tokens.find(Role.NODE, claim.node()).isPresent();
      tokens.bind(Role.NODE, claim.node(), claim.credential());
      if (again) {
        reclaimedAt.put(claim.node(), clock.monotonic());
      }
      fleet.note(
          claim.node(),
          HistoryEntry.Type.ENROLLED,
          (!again
                  ? "joined"
                  : hasOwnToken(claim.node()) ? "joined again" : "reclaimed as a diskless node")
              + " with the join token '"
              + tokens.identify(claim.joinSecret()).orElseThrow().name()
              + "'");
    }
    return rejection;
  }

  private Optional<Rejection> conflict(Claim claim) {
    String node = claim.node();
    if (tokens.identify(claim.credential()).isPresent()) {
      return reject(
          409,
          "its credential belongs to another name. If the node was renamed or cloned, delete"
              + " 'credential' and 'credential.candidate' in the agent's data folder, and restart"
              + " it");
    }
    if (tokens.find(Role.NODE, node).isEmpty()) {
      return tokens.size() < MAX_TOKENS || hasOwnToken(node)
          ? Optional.empty()
          : reject(403, "this collector has its limit of " + MAX_TOKENS + " nodes and tokens");
    }
    if (!names.diskless().contains(node) && !hasOwnToken(node)) {
      return reject(
          409,
          "another agent has enrolled as "
              + node
              + ". If the node was reinstalled, run 'rackmedic token revoke node "
              + node
              + "'; if it is diskless, list it under 'diskless' in the collector's settings");
    }
    if (fleet.isConnected(node) || clock.monotonic().compareTo(reclaimsFrom) < 0) {
      return reject(409, "the earlier connection of " + node + " may still be alive");
    }
    Duration last = reclaimedAt.get(node);
    return last != null && clock.monotonic().minus(last).compareTo(BETWEEN_RECLAIMS) < 0
        ? reject(429, node + " was given a new credential only just now")
        : Optional.empty();
  }

  private static Optional<Rejection> reject(int status, String reason) {
    return Optional.of(new Rejection(status, reason));
  }
}
