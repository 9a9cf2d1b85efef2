package io.rackmedic.agent.local;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.diagnosis.Assessment;
import io.rackmedic.agent.diagnosis.Catalogue;
import io.rackmedic.agent.diagnosis.Diagnosis;
import io.rackmedic.agent.diagnosis.NodeDescription;
import io.rackmedic.agent.diagnosis.ProfileFit;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.log.KernelLogSource;
import io.rackmedic.agent.log.LogCatalogue;
import io.rackmedic.agent.nvidia.GpuTrends;
import io.rackmedic.agent.probe.ProbeSettings;
import io.rackmedic.agent.probe.Probes;
import io.rackmedic.agent.probe.ScriptResults;
import io.rackmedic.agent.repair.AgentServices;
import io.rackmedic.agent.repair.InterventionGuard;
import io.rackmedic.agent.repair.Repairer;
import io.rackmedic.agent.repair.UndoLog;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.agent.sense.OneShotReader;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.agent.sense.SourceState;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.ToolReadings;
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
import io.rackmedic.core.node.Hold;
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
  private @Nullable ToolReadings tools;
  private boolean predictingRefusals;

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

  private record Inspection(Snapshot snapshot, Assessment assessment) {}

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
            config.rules().mountsOrDefault(),
            state.boot().logOrEmpty(),
            boot::uptime);
    this.hangs = new HashMap<>(knownHangs);
    this.scripts = state.scriptsOrEmpty();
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

  /** Goes by these readings of the BMC and the cables. Without any, it takes its own, once. */
  public LocalCheck withTools(@Nullable ToolReadings taken) {
    tools = taken;
    return this;
  }

  /** The readings that the check went by. */
  public ToolReadings tools() {
    return requireNonNullElse(tools, ToolReadings.NONE);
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
    Snapshot snapshot = inspect().snapshot();
    kernelLog.close();
    return NodeFacts.of(NodeDescription.inventory(snapshot));
  }

  /** Also says which repairs the node would refuse. */
  public LocalCheck predictingRefusals() {
    predictingRefusals = true;
    return this;
  }

  public Result check() {
    return result(inspect(), null);
  }

  /**
   * Each action is tried once. One repair can uncover the next, as a module does its device nodes.
   */
  public Result fix() {
    // Whoever asks for this is the person for whom the agent would keep its hands off.
    Repairer repairer = repairer(Duration.ZERO);
    var attempts = new ArrayList<Attempt>();
    Inspection inspect = inspect();
    for (Optional<Remedy> next = untried(inspect, attempts);
        next.isPresent();
        next = untried(inspect, attempts)) {
      Remedy remedy = next.get();
      ActionResult result =
          hold()
              .map(hold -> ActionResult.refused(InterventionGuard.describe(hold)))
              .orElseGet(() -> repairer.run(remedy.action(), false, () -> false));
      inspect = inspect();
      Outcome outcome =
          result.status() == ActionResult.Status.REFUSED
              ? Outcome.REFUSED
              : remedy.judge(inspect.assessment().findings(), inspect.assessment().blindSpots());
      attempts.add(new Attempt(remedy.action(), outcome, result.detail(), result.steps()));
    }
    return result(inspect, attempts);
  }

  private Optional<Hold> hold() {
    return state.holdAt(state.collectorTime(clock.now()));
  }

  private Repairer repairer(Duration handsOff) {
    return new Repairer(
        host,
        new Repairer.Limits(config.allowed(), handsOff, config.probes(), config.testNetworks()),
        boot,
        clock,
        new UndoLog(null, host.control(), boot.id()),
        AgentServices.NONE);
  }

  private static Optional<Remedy> untried(Inspection inspect, List<Attempt> attempts) {
    return Remedy.forFaults(inspect.assessment().findings(), inspect.assessment().blindSpots())
        .stream()
        .filter(remedy ->
            remedy.action().type().isHarmless()
                && attempts.stream().noneMatch(attempt -> attempt.action().equals(remedy.action())))
        .findFirst();
  }

  /** What has hung is not read again: its call is still in flight. */
  private Inspection inspect() {
    var rises = new CounterRises(state.boot().risesOrEmpty());
    var context =
        new SourceContext(
            boot::uptime,
            () -> hold().isPresent(),
            () -> boot.uptime().compareTo(config.rules().grace()) < 0,
            rises);
    var gpuTrends = new GpuTrends(rises, state.gpusOrEmpty());
    List<Source<?>> sources =
        Catalogue.sources(
            host, context, kernelLog, gpuTrends, () -> scripts, state::baseline, config.rules());
    Map<Class<?>, SourceState> states = OneShotReader.take(sources, config.deadline(), hangs);
    sources.forEach(
        source -> hangs.put(source.name(), requireNonNull(states.get(source.type())).hangs()));
    hangs.values().removeIf(List::isEmpty);
    var snapshot =
        new Snapshot(states, boot.uptime(), state.baseline())
            .with(state.boot().logOrEmpty())
            .with(gpuTrends.earlierAnswers());
    return new Inspection(snapshot, new Diagnosis(config.rules()).assess(snapshot));
  }

  /** The outside programs come last, since they are slow and no repair depends on them. */
  private Inspection addTools(Snapshot polled) {
    if (tools == null) {
      ToolReadings earlier = state.toolsOrEmpty().under(config.tools());
      tools =
          hold().isPresent() ? earlier : OneShotTools.take(config, host, clock, polled, earlier);
    }
    Snapshot snapshot = tools.addTo(polled);
    return new Inspection(snapshot, new Diagnosis(config.rules()).assess(snapshot));
  }

  private Result result(Inspection polled, @Nullable List<Attempt> attempts) {
    kernelLog.close();
    Inspection inspect = addTools(polled.snapshot());
    Inventory inventory = NodeDescription.inventory(inspect.snapshot());
    List<Requirement> requirements =
        profile == null ? null : profile.evaluate(NodeFacts.of(inventory));
    Assessment assessment =
        ProfileFit.addTo(inspect.assessment(), requireNonNullElse(requirements, List.of()));
    return new Result(
        host.files().value("/proc/sys/kernel/hostname").orElse("this node"),
        assessment.health(),
        assessment.findings(),
        assessment.blindSpots(),
        NodeDescription.limitations(config.limitations(host), inspect.snapshot()),
        inventory.gpus(),
        inventory.ports(),
        inventory.versions(),
        attempts,
        requirements,
        predictingRefusals && hangs.isEmpty()
            ? RefusalPredictor.predictRefusal(repairer(config.handsOff()), inventory)
            : null);
  }
}
