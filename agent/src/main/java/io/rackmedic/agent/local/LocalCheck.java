package io.rackmedic.agent.local;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.diagnosis.Assessment;
import io.rackmedic.agent.diagnosis.Catalogue;
import io.rackmedic.agent.diagnosis.Description;
import io.rackmedic.agent.diagnosis.Diagnosis;
import io.rackmedic.agent.diagnosis.ProfileFit;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.log.KernelLogSource;
import io.rackmedic.agent.log.LogCatalogue;
import io.rackmedic.agent.nvidia.GpuTrends;
import io.rackmedic.agent.probe.ProbeSettings;
import io.rackmedic.agent.probe.Probes;
import io.rackmedic.agent.probe.ScriptResults;
import io.rackmedic.agent.repair.HandsOff;
import io.rackmedic.agent.repair.Repairer;
import io.rackmedic.agent.repair.Restorer;
import io.rackmedic.agent.repair.Workbench;
import io.rackmedic.agent.sense.Rises;
import io.rackmedic.agent.sense.SingleLook;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.agent.sense.SourceState;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.profile.Requirement;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One look at this node with no collector, and the harmless repairs if they are asked for. */
public final class LocalCheck {
  private final AgentConfig config;
  private final Host host;
  private final Clock clock;
  private final Boot boot;
  private final AgentState state;
  private final KernelLogSource kernelLog;
  private final Map<String, List<SourceState.Hung>> hangs;
  private @Nullable Profile profile;
  private ScriptResults scripts;
  private boolean foreseeing;

  /**
   * The answer of {@code rackmedic check}.
   *
   * @param repairs present only with {@code --fix}
   * @param profile present only with {@code --profile}
   * @param wouldRefuse why, by action; absent for a capture, and while a call into a driver is
   *     stuck
   */
  public record Result(
      String node,
      Health health,
      List<Finding> findings,
      List<BlindSpot> blindSpots,
      List<String> limitations,
      List<Gpu> gpus,
      List<Port> ports,
      Map<String, String> versions,
      @Nullable List<Attempt> repairs,
      @Nullable List<Requirement> profile,
      @Nullable Map<String, String> wouldRefuse) {}

  /** One repair, judged by a look taken after it. */
  public record Attempt(Action action, Outcome outcome, String detail, List<Step> steps) {}

  private record Look(Snapshot snapshot, Assessment assessment) {}

  /**
   * A check of one host.
   *
   * @param agentState the text of the agent's state file, for the node's past and its hold
   * @param knownHangs calls that are known not to return, by the name of their source
   */
  public LocalCheck(
      AgentConfig config,
      Host host,
      Clock clock,
      Optional<String> agentState,
      Map<String, List<SourceState.Hung>> knownHangs) {
    this.config = config;
    this.host = host;
    this.clock = clock;
    this.boot = new Boot(host.files(), clock);
    this.state = parse(agentState, boot.id());
    this.kernelLog =
        new KernelLogSource(
            host.files(),
            new LogCatalogue(config.rules().log()),
            state.boot().logSoFar(),
            boot::uptime);
    this.hangs = new HashMap<>(knownHangs);
    this.scripts = state.scriptsSoFar();
  }

  private static AgentState parse(Optional<String> text, String bootId) {
    try {
      return AgentState.parse(text, bootId);
    } catch (MalformedException e) {
      return AgentState.empty(bootId);
    }
  }

  /** The calls that have not returned, by the name of their source. */
  public Map<String, List<SourceState.Hung>> hangs() {
    return Map.copyOf(hangs);
  }

  /** Also holds the node against a profile, if one is given. */
  public LocalCheck against(@Nullable Profile wanted) {
    profile = wanted;
    if (wanted != null && wanted.needsSurvey()) {
      survey(config.probes().alsoSurveying(wanted.programs(), wanted.packages()));
    }
    return this;
  }

  private void survey(ProbeSettings settings) {
    new Probes(settings, host, clock)
        .survey()
        .ifPresent(found -> scripts = scripts.withSurvey(found));
  }

  /** All that a profile could ask about. */
  public NodeFacts facts(Profile asked) {
    survey(config.probes().alsoSurveying(asked.programs(), asked.packages()));
    Snapshot snapshot = look().snapshot();
    kernelLog.close();
    return NodeFacts.of(Description.inventory(snapshot));
  }

  /** Also says which repairs the node would refuse. */
  public LocalCheck foreseeing() {
    foreseeing = true;
    return this;
  }

  public Result check() {
    return result(look(), null);
  }

  /**
   * Each action is tried once. One repair can uncover the next, as a module does its device nodes.
   */
  public Result fix() {
    // Whoever asks for this is the person for whom the agent would keep its hands off.
    Repairer repairer = repairer(Duration.ZERO);
    var attempts = new ArrayList<Attempt>();
    Look look = look();
    for (Optional<Remedy> next = untried(look, attempts);
        next.isPresent();
        next = untried(look, attempts)) {
      Remedy remedy = next.get();
      ActionResult result =
          state
              .holdAt(clock.now())
              .map(hold -> ActionResult.refused(HandsOff.describe(hold)))
              .orElseGet(() -> repairer.run(remedy.action(), false, () -> false));
      look = look();
      Outcome outcome =
          result.status() == ActionResult.Status.REFUSED
              ? Outcome.REFUSED
              : remedy.judge(look.assessment().findings(), look.assessment().blindSpots());
      attempts.add(new Attempt(remedy.action(), outcome, result.detail(), result.steps()));
    }
    return result(look, attempts);
  }

  private Repairer repairer(Duration handsOff) {
    return new Repairer(
        host,
        new Repairer.Rules(config.allowed(), handsOff, config.probes(), config.testNetworks()),
        boot,
        clock,
        new Restorer(null, host.control(), boot.id()),
        Workbench.NONE);
  }

  private static Optional<Remedy> untried(Look look, List<Attempt> attempts) {
    return Remedy.forFaults(look.assessment().findings(), look.assessment().blindSpots()).stream()
        .filter(remedy ->
            remedy.action().type().isHarmless()
                && attempts.stream().noneMatch(attempt -> attempt.action().equals(remedy.action())))
        .findFirst();
  }

  /** What has hung is not read again: its call is still in flight. */
  private Look look() {
    var rises = new Rises(state.boot().risesSoFar());
    var context =
        new SourceContext(
            boot::uptime,
            () -> state.holdAt(clock.now()).isPresent(),
            () -> boot.uptime().compareTo(config.rules().grace()) < 0,
            rises);
    List<Source<?>> sources =
        Catalogue.sources(
            host, context, kernelLog, new GpuTrends(rises, state.gpusSoFar()), () -> scripts);
    Map<Class<?>, SourceState> states = SingleLook.take(sources, config.deadline(), hangs);
    sources.forEach(
        source -> hangs.put(source.name(), requireNonNull(states.get(source.type())).hangs()));
    hangs.values().removeIf(List::isEmpty);
    var snapshot =
        new Snapshot(states, boot.uptime(), state.baseline()).with(state.boot().logSoFar());
    return new Look(snapshot, new Diagnosis(config.rules()).assess(snapshot));
  }

  private Result result(Look look, @Nullable List<Attempt> attempts) {
    kernelLog.close();
    Inventory inventory = Description.inventory(look.snapshot());
    List<Requirement> requirements =
        profile == null ? null : profile.holdAgainst(NodeFacts.of(inventory));
    Assessment assessment =
        ProfileFit.addTo(look.assessment(), requireNonNullElse(requirements, List.of()));
    return new Result(
        host.files().value("/proc/sys/kernel/hostname").orElse("this node"),
        assessment.health(),
        assessment.findings(),
        assessment.blindSpots(),
        Description.limitations(config.limitations(host), look.snapshot()),
        inventory.gpus(),
        inventory.ports(),
        inventory.versions(),
        attempts,
        requirements,
        foreseeing && hangs.isEmpty()
            ? Refusals.foresee(repairer(config.handsOff()), inventory)
            : null);
  }
}
