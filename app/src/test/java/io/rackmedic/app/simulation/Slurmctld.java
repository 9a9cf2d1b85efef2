package io.rackmedic.app.simulation;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.collector.scheduler.Slurm;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Simulates Slurm's controller behind the real adapter. A node has state flags and one reason,
 * which Slurm replaces, appends to or leaves alone as {@code node_mgr.c} does.
 */
final class Slurmctld implements SimulatedScheduler, Slurm.Programs {
  private static final Duration FLAGGED_AFTER = Duration.ofSeconds(40);
  private static final Duration SLURMD_TIMEOUT = Duration.ofMinutes(2);
  private static final String NOT_RESPONDING = "Not responding";
  private static final String TOOLS_REASON = "NHC: check_fs_mount: /scratch not mounted";
  private static final String REBOOT_REQUESTED = "reboot requested";

  private enum Owner {
    COLLECTOR,
    PERSON,
    /** A health check, which lifts its own drains. */
    TOOL,
    SLURM
  }

  private static final class Node {
    /** Who set the drain flag and its reason; null if it is not set. */
    Owner drain;

    String reason;

    /** The person or tool whose reason Slurm has replaced with its own; null if there is none. */
    Owner replaced;

    /** The person or tool that has ended its drain since the collector last polled. */
    Owner resumedSincePoll;

    /** The person or tool whose drain is in force, if the running collector has seen it. */
    Owner seenByCollector;

    boolean down;
    boolean notResponding;
    boolean invalid;
    boolean reserved;
    boolean rebootRequested;
    boolean rebootIssued;
    boolean poweredDown;
    boolean poweringUp;
    boolean hasBooted;
    Instant answeredAt;
    Instant slurmdStartsAt = Instant.EPOCH;

    Node(Instant answeredAt) {
      this.answeredAt = answeredAt;
    }
  }

  private final World world;
  private final Map<String, Node> nodes = new LinkedHashMap<>();
  private final Map<String, String> comments = new HashMap<>();

  Slurmctld(World world) {
    this.world = world;
    Setup.SCHEDULED.forEach(name -> nodes.put(name, new Node(world.now())));
  }

  @Override
  public Scheduler adapter() {
    nodes.values().forEach(node -> node.seenByCollector = null);
    return new Slurm(this, new Slurm.Site(List.of("NHC:"), Set.of()));
  }

  @Override
  public boolean knows(String name) {
    return nodes.containsKey(name);
  }

  private boolean is(String name, Predicate<Node> test) {
    Node node = nodes.get(name);
    return node != null && test.test(node);
  }

  /** A node that it does not know may be getting jobs under another name. */
  @Override
  public boolean takesJobs(String name) {
    return !is(
        name,
        node ->
            node.drain != null
                || node.down
                || node.notResponding
                || node.poweredDown
                || node.poweringUp);
  }

  @Override
  public boolean isDrainedByPerson(String name) {
    return is(name, node -> node.drain == Owner.PERSON || node.replaced == Owner.PERSON);
  }

  private boolean isDrainedByOthers(String name) {
    return isDrainedByPerson(name)
        || is(name, node -> node.drain == Owner.TOOL || node.replaced == Owner.TOOL);
  }

  /** The person or tool whose reason the node shows; null if there is none. */
  private static Owner shownOwner(Node node) {
    return node.drain == Owner.PERSON ? Owner.PERSON : hasToolsDrain(node) ? Owner.TOOL : null;
  }

  @Override
  public boolean isClaimed(String name) {
    return is(name, node -> node.drain == Owner.PERSON || node.reserved);
  }

  @Override
  public boolean isUnresponsive(String name) {
    return is(name, node -> node.notResponding);
  }

  @Override
  public boolean isDrainedByCollector(String name) {
    return is(name, node -> node.drain == Owner.COLLECTOR);
  }

  @Override
  public String describe(String name) {
    return knows(name) ? row(name) : "";
  }

  @Override
  public String run(String program, Stream<String> arguments) throws IOException {
    world.reachScheduler();
    List<String> words = arguments.toList();
    return switch (program) {
      case "sinfo" -> chosen(words, "--nodes=").map(this::look).collect(joining("\n"));
      case "squeue" -> squeue(words);
      case "scontrol" -> scontrol(words);
      case "scancel" -> endJob(words.getFirst(), false);
      default -> throw new AssertionError(program);
    };
  }

  private String squeue(List<String> words) {
    if (words.contains("--states=PENDING")) {
      return "batch|Dependency";
    }
    if (option(words, "--jobs=").isPresent()) {
      return option(words, "--jobs=")
          .map(id -> id + "|" + comments.getOrDefault(id, "(null)") + "|" + id)
          .orElseThrow();
    }
    boolean aboutRequeue = option(words, "--Format=").isPresent();
    return chosen(words, "--nodelist=")
        .flatMap(aboutRequeue ? this::requeueRow : this::jobRow)
        .collect(joining("\n"));
  }

  /** Every third job is interactive. */
  private static boolean isBatch(String id) {
    return id.hashCode() % 3 != 0;
  }

  private Stream<String> requeueRow(String name) {
    return Stream.ofNullable(world.machine(name).job())
        .map(job -> job.id() + "|" + job.id() + (isBatch(job.id()) ? "|1|1" : "|0|1"));
  }

  private String scontrol(List<String> words) throws IOException {
    if (words.getFirst().equals("requeue")) {
      if (!isBatch(words.getLast())) {
        throw new IOException("Only batch jobs are accepted or processed");
      }
      return endJob(words.getLast(), true);
    }
    Optional<String> job = option(words, "JobId=");
    if (job.isEmpty()) {
      return update(words);
    }
    world.referee.require(
        comments.put(job.get(), option(words, "Comment=").orElseThrow()) == null,
        "noted-twice",
        job.get(),
        words);
    world.referee.count("job-noted");
    return "";
  }

  private String endJob(String id, boolean requeued) throws IOException {
    Machine machine =
        world.machines().stream()
            .filter(each -> each.job() != null && each.job().id().equals(id))
            .findFirst()
            .orElseThrow();
    world.referee.jobEnded(machine.name, requeued);
    machine.endJob();
    jobEnded(machine.name);
    world.schedulerChanged();
    return "";
  }

  private static Optional<String> option(List<String> words, String prefix) {
    return words.stream()
        .filter(word -> word.startsWith(prefix))
        .map(word -> word.substring(prefix.length()))
        .findFirst();
  }

  private Stream<String> chosen(List<String> words, String prefix) {
    return option(words, prefix)
        .map(Stream::of)
        .orElseGet(() -> nodes.keySet().stream())
        .filter(this::knows);
  }

  private String look(String name) {
    Node node = nodes.get(name);
    node.resumedSincePoll = null;
    if (node.drain != Owner.SLURM) {
      node.seenByCollector = shownOwner(node);
    }
    return row(name);
  }

  private String row(String name) {
    Node node = nodes.get(name);
    return name
        + (node.down ? "|down" : world.machine(name).job() != null ? "|allocated" : "|idle")
        + (node.drain != null ? "+drain" : "")
        + (node.invalid ? "+invalid_reg" : "")
        + (node.reserved ? "+maintenance+reserved" : "")
        + (node.rebootRequested ? "+reboot_requested" : "")
        + (node.rebootIssued ? "+reboot_issued" : "")
        + (node.poweredDown ? "+powered_down" : "")
        + (node.poweringUp ? "+powering_up" : "")
        + (node.notResponding ? "+not_responding" : "")
        + "|"
        + requireNonNullElse(node.reason, "none");
  }

  private Stream<String> jobRow(String name) {
    return Stream.ofNullable(world.machine(name).job())
        .map(job -> job.id() + "|" + job.user() + "|" + job.endsAt().getEpochSecond() + "|" + name);
  }

  private String update(List<String> words) throws IOException {
    String name = option(words, "NodeName=").orElseThrow();
    String state = option(words, "State=").orElseThrow();
    Node node = nodes.get(name);
    world.log(name, "scontrol " + words + " on " + row(name));
    String reason = option(words, "Reason=").orElse("");
    Owner other = node.drain == Owner.SLURM ? node.seenByCollector : shownOwner(node);
    world.referee.requireNotUndone(
        name,
        other == Owner.PERSON || (other == Owner.TOOL && !reason.contains(TOOLS_REASON)),
        "the drain " + node.reason);
    switch (state) {
      case "DRAIN" -> setReason(name, node, reason);
      case "UNDRAIN", "RESUME" -> lift(name, node, state.equals("RESUME"));
      default -> throw new AssertionError(state);
    }
    world.schedulerChanged();
    return "";
  }

  private static boolean hasToolsDrain(Node node) {
    return node.drain != null && node.reason.contains(TOOLS_REASON);
  }

  /** The collector drains the node, or gives a tool its own drain back. */
  private void setReason(String name, Node node, String reason) {
    boolean ours = reason.startsWith(Scheduler.PREFIX);
    if (!ours) {
      world.referee.schedulerReleased(name, false);
    } else if (node.drain != Owner.COLLECTOR) {
      world.referee.schedulerDrained(name);
    }
    // The reason was all that showed Slurm's own drain, and it must not be lost untested.
    if (node.drain == Owner.SLURM && node.replaced == null) {
      world.referee.schedulersReasonReplaced(name);
    }
    node.drain = ours ? Owner.COLLECTOR : Owner.TOOL;
    node.replaced = null;
    node.reason = reason;
  }

  private void lift(String name, Node node, boolean resume) throws IOException {
    if (node.invalid) {
      throw new IOException("slurm_update error: Invalid node state specified");
    }
    world.referee.requireNotUndone(
        name, resume && (node.rebootRequested || node.rebootIssued), "a person's reboot");
    world.referee.schedulerReleased(name, node.drain == Owner.SLURM || (resume && node.down));
    node.drain = null;
    node.replaced = null;
    // Until slurmd has answered again.
    node.notResponding = true;
    if (resume) {
      node.down = false;
      node.rebootRequested = false;
    }
    node.reason = node.down ? node.reason : null;
  }

  @Override
  public void step() {
    nodes.forEach(this::step);
  }

  private void step(String name, Node node) {
    Machine machine = world.machine(name);
    Instant now = world.now();
    if (machine.power() == Machine.Power.ON && !now.isBefore(node.slurmdStartsAt)) {
      if (node.hasBooted || node.notResponding) {
        register(name, node);
      }
      node.answeredAt = now;
      if (node.rebootRequested && machine.job() == null) {
        node.rebootRequested = false;
        node.rebootIssued = true;
        setDown(name, node, "reboot issued");
        machine.shutDown(Machine.Power.BOOTING);
      }
    } else if (node.poweredDown || node.poweringUp || node.rebootIssued) {
      node.answeredAt = now;
    } else {
      node.notResponding |= !now.isBefore(node.answeredAt.plus(FLAGGED_AFTER));
      if (!node.down && !now.isBefore(node.answeredAt.plus(SLURMD_TIMEOUT))) {
        setDown(name, node, NOT_RESPONDING);
      }
    }
  }

  private void setDown(String name, Node node, String why) {
    node.down = true;
    node.reason =
        node.reason == null
            ? why
            : node.reason.contains(why) ? node.reason : node.reason + " : " + why;
    world.machine(name).endJob();
    acted(name);
  }

  private void acted(String name) {
    world.log(name, "Slurm sets " + row(name));
    world.referee.schedulerActed(name);
  }

  private void register(String name, Node node) {
    boolean unexpected =
        node.hasBooted && !node.rebootIssued && !node.poweringUp && !node.poweredDown;
    int returnToService = world.setup.returnToService();
    boolean onlySilent = NOT_RESPONDING.equals(node.reason);
    boolean wasIssued = node.rebootIssued;
    node.hasBooted = false;
    node.notResponding = false;
    node.poweredDown = false;
    node.poweringUp = false;
    node.rebootIssued = false;
    if (node.down
        && (wasIssued
            || returnToService == 2
            || (returnToService == 1 && onlySilent && !unexpected))) {
      node.down = false;
      node.reason = node.drain == null ? null : node.reason;
    } else if (unexpected && returnToService != 2) {
      node.down = true;
      node.reason = node.reason == null || onlySilent ? "Node unexpectedly rebooted" : node.reason;
      acted(name);
    }
    node.invalid = world.machine(name).hardware.hasLostGpu();
    if (node.invalid) {
      drain(name, "gres/gpu count reported lower than configured (1 < 2)");
    }
  }

  /** An ordinary update, which replaces anyone's reason. */
  void drain(String name, String reason) {
    Node node = nodes.get(name);
    // Between two polls, a drain that was ended cannot be told from one whose reason was replaced.
    node.replaced =
        Stream.of(shownOwner(node), node.replaced, node.resumedSincePoll)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    setOwnDrain(name, reason);
  }

  private void setOwnDrain(String name, String reason) {
    nodes.get(name).drain = Owner.SLURM;
    nodes.get(name).reason = reason;
    acted(name);
  }

  @Override
  public void booted(String name) {
    if (knows(name)) {
      nodes.get(name).hasBooted = true;
      nodes.get(name).slurmdStartsAt = world.now();
      register(name, nodes.get(name));
    }
  }

  @Override
  public void jobEnded(String name) {
    Hardware hardware = world.machine(name).hardware;
    if (!knows(name)) {
      return;
    }
    if (world.byChance(
        hardware.hasLostGpu()
                || hardware.has(Fault.Kind.DRIVER_HUNG)
                || hardware.has(Fault.Kind.XID_119)
            ? 0.5
            : 0.005)) {
      drain(name, "Kill task failed");
    } else if (world.byChance(0.005) && nodes.get(name).drain == null) {
      setOwnDrain(name, "Epilog error");
    }
  }

  @Override
  public void changeAtRandom(String name) {
    Node node = nodes.get(name);
    Machine machine = world.machine(name);
    if (node == null) {
      return;
    }
    if (world.byChance(isDrainedByOthers(name) || node.reserved ? 0.02 : 0)) {
      endOthersClaims(name, node);
    } else if (world.byChance(node.poweredDown && node.drain == null ? 0.05 : 0)) {
      powerUp(name, node);
    } else if (world.byChance(node.drain == Owner.COLLECTOR ? 0.008 : 0.002)) {
      switch (world.random.nextInt(8)) {
        case 0, 1 -> drainAsPerson(name);
        case 2 -> resumeCollectorsDrain(node);
        case 3 -> node.reserved = true;
        case 4 -> {
          node.rebootRequested = machine.power() == Machine.Power.ON;
          node.reason =
              node.rebootRequested
                  ? requireNonNullElse(node.reason, REBOOT_REQUESTED)
                  : node.reason;
        }
        case 5 -> node.slurmdStartsAt = world.now().plusSeconds(world.random.nextInt(300));
        case 6 -> drainAsTool(name);
        default -> savePower(node, machine);
      }
      world.log(name, "after meddling, Slurm has " + row(name));
    }
  }

  /** An administrator resumes a node that the collector has drained, which must drain it again. */
  private static void resumeCollectorsDrain(Node node) {
    if (node.drain == Owner.COLLECTOR && !node.down && !node.invalid) {
      node.drain = null;
      node.reason = null;
      node.seenByCollector = null;
    }
  }

  void drainAsPerson(String name) {
    nodes.get(name).drain = Owner.PERSON;
    nodes.get(name).reason = "bad fan";
  }

  void drainAsTool(String name) {
    Node node = nodes.get(name);
    if (node.drain == null && !node.down) {
      node.drain = Owner.TOOL;
      node.reason = TOOLS_REASON;
    }
  }

  /** By default Slurm takes drained nodes too. */
  private static void savePower(Node node, Machine machine) {
    if (machine.power() == Machine.Power.ON
        && machine.job() == null
        && !node.down
        && !node.rebootRequested
        && !node.notResponding) {
      node.poweredDown = true;
      machine.shutDown(Machine.Power.OFF);
    }
  }

  private void powerUp(String name, Node node) {
    node.poweredDown = false;
    node.poweringUp = true;
    world.machine(name).powerOn();
  }

  private void endOthersClaims(String name, Node node) {
    node.reserved = false;
    // Slurm would drain it again at once, so the person replaces the GPU first.
    boolean lacksGpu = node.invalid || world.machine(name).hardware.hasLostGpu();
    if (isDrainedByOthers(name) && !node.rebootIssued && !lacksGpu) {
      node.resumedSincePoll = isDrainedByPerson(name) ? Owner.PERSON : Owner.TOOL;
      node.seenByCollector = null;
      node.replaced = null;
      node.drain = null;
      node.down = false;
      node.reason = null;
      node.notResponding = true;
    }
    if (!isDrainedByOthers(name)) {
      world.log(name, "a person is done: " + row(name));
    }
  }

  @Override
  public void undoChanges(String name) {
    Node node = nodes.get(name);
    if (node != null && (node.reserved || isDrainedByOthers(name))) {
      endOthersClaims(name, node);
    }
    if (node != null && node.poweredDown) {
      powerUp(name, node);
    }
  }
}
