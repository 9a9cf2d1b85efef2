package io.rackmedic.core.api;

import io.rackmedic.core.action.Action;
import org.jspecify.annotations.Nullable;

/**
 * A repair that a guard holds back.
 *
 * @param guard a word from a closed set, fit for a metric's label
 * @param plan names the action with its present evidence, if it waits for an approval
 */
public record WaitingRepair(Action action, String guard, String reason, @Nullable String plan) {}
