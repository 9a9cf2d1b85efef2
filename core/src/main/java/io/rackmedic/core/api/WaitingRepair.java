package io.rackmedic.core.api;

import io.rackmedic.core.action.Action;

/**
 * A repair that a guard holds back.
 *
 * @param guard a word from a closed set, fit for a metric's label
 */
public record WaitingRepair(Action action, String guard, String reason) {}
