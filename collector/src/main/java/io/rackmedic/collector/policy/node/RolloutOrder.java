package io.rackmedic.collector.policy.node;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rackmedic.core.action.Action;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a rollout tells one of its nodes. The names are part of the recording's format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
public sealed interface RolloutOrder {
  /** It is to wait for its turn. */
  @JsonTypeName("join")
  record Join(String rollout) implements RolloutOrder {}

  /** Its turn has come. */
  @JsonTypeName("begin")
  record Begin(String author, List<Action> steps, @Nullable String profile)
      implements RolloutOrder {}

  /** It is to go back into service, unless a step has begun. */
  @JsonTypeName("withdraw")
  record Withdraw(String why) implements RolloutOrder {}

  /** It had passed, and has not stayed well. */
  @JsonTypeName("fail")
  record Fail(String why) implements RolloutOrder {}

  /** The rollout has ended. */
  @JsonTypeName("leave")
  record Leave() implements RolloutOrder {}
}
