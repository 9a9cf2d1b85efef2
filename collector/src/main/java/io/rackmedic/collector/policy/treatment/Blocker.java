package io.rackmedic.collector.policy.treatment;

import io.rackmedic.core.api.Wait;
import io.rackmedic.core.text.Word;
import org.jspecify.annotations.Nullable;

/**
 * Why a treatment or a remedy is not moving.
 *
 * @param text for people
 * @param plan the id to approve, if the move needs an approval
 */
public record Blocker(Reason reason, String text, @Nullable String plan) {
  /** Its word is a label in the metrics. */
  public sealed interface Reason extends Word permits Guard, Pending {}

  public Wait view(boolean needsPerson) {
    return new Wait(reason.word(), text, plan, needsPerson);
  }
}
