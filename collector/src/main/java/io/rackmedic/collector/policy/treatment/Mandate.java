package io.rackmedic.collector.policy.treatment;

import org.jspecify.annotations.Nullable;

/**
 * On whose say a plan is carried out.
 *
 * @param heldAfterOrder whether a hold was placed after the order, or after the return was decided
 * @param approvedPlan the id of the plan that an operator has approved
 */
public record Mandate(
    @Nullable String orderedBy, boolean heldAfterOrder, @Nullable String approvedPlan)
    implements TreatmentState.Part {
  public static final Mandate AUTOMATIC = new Mandate(null, false, null);

  public boolean covers(Plan plan) {
    return orderedBy != null || plan.id().equals(approvedPlan);
  }

  public Mandate approving(@Nullable String plan) {
    return new Mandate(orderedBy, heldAfterOrder, plan);
  }

  public Mandate withHeldAfterOrder(boolean held) {
    return new Mandate(orderedBy, held, approvedPlan);
  }

  public Mandate withoutOrder() {
    return new Mandate(null, heldAfterOrder, approvedPlan);
  }
}
