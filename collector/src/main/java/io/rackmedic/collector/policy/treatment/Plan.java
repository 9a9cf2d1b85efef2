package io.rackmedic.collector.policy.treatment;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.wire.Secrets;
import java.util.ArrayList;
import java.util.List;

/**
 * A ladder's steps for the faults of one node.
 *
 * @param id changes with the faults and the steps, so that an approval covers only what was shown
 * @param next the index of the next step
 * @param unproven whether a test or a relapse has shown a fault that the readings may not show
 */
public record Plan(
    String id,
    String ladder,
    List<Finding> evidence,
    List<Action> steps,
    int next,
    boolean unproven)
    implements TreatmentState.Part {
  /** In place of a ladder's name, for what an operator has ordered. */
  public static final String OPERATOR = "operator";

  public static final Plan NONE = new Plan("", "", List.of(), List.of(), 0, false);

  public static Plan of(
      String treatment, String ladder, List<Finding> evidence, List<Action> steps) {
    List<String> faults = evidence.stream().map(Finding::title).sorted().toList();
    String shown = treatment + ladder + faults + steps.stream().map(Action::title).toList();
    return new Plan(idOf(shown), ladder, evidence, steps, 0, false);
  }

  /** A remedy is a ladder of one step. */
  public static Plan of(Remedy remedy, String bootId) {
    Action step = remedy.action();
    String id = step.type().isHarmless() ? "" : idOf(bootId + Json.write(remedy));
    return new Plan(id, step.type().word(), remedy.findings(), List.of(step), 0, false);
  }

  private static String idOf(String shown) {
    return Secrets.hash(shown).substring(0, 8);
  }

  public boolean hasStepLeft() {
    return next < steps.size();
  }

  public Action nextStep() {
    return steps.get(next);
  }

  public boolean isAtPowerCycle() {
    return hasStepLeft() && nextStep() instanceof Action.PowerCycle;
  }

  /** It is another plan, and needs another approval. */
  public Plan withPowerCycleNext(String treatment) {
    var more = new ArrayList<>(steps);
    more.add(next, new Action.PowerCycle());
    return of(treatment, ladder, evidence, List.copyOf(more)).at(next).withUnproven(unproven);
  }

  /**
   * The steps that say how much automation the plan needs. A capture changes nothing, and a BMC in
   * the settings must not change whether a node is drained.
   */
  public List<ActionType> repairs() {
    return steps.stream()
        .map(Action::type)
        .filter(type -> type != ActionType.SAVE_CAPTURE && type != ActionType.POWER_CYCLE)
        .toList();
  }

  public Plan at(int next) {
    return new Plan(id, ladder, evidence, steps, next, unproven);
  }

  public Plan withUnproven(boolean unproven) {
    return new Plan(id, ladder, evidence, steps, next, unproven);
  }
}
