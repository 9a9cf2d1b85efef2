package io.rackmedic.collector.policy.node;

import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A node's place in a rollout that has not ended.
 *
 * @param treatment the id of the last one that the rollout opened on it
 * @param profile the text of one that it must meet afterwards, while that is still to be seen
 * @param detail why it has failed, or was given back
 * @param since when the stage began
 */
public record Upgrade(
    String rollout,
    Stage stage,
    @Nullable String treatment,
    @Nullable String profile,
    String detail,
    Instant since) {

  /** How far it has come. */
  public enum Stage implements Word {
    WAITING,
    UNDER_WAY,
    PASSED,
    FAILED
  }

  public Upgrade ending(Stage next, String why, Instant now) {
    return new Upgrade(rollout, next, treatment, null, Texts.clip(why, 500), now);
  }
}
