/**
 * What to do about a node, as a pure function of its state, an input and the time. {@code Policy}
 * is the entry. Each package uses only those after it:
 *
 * <ul>
 *   <li>{@code input} takes in what agents, the scheduler and operators say.
 *   <li>{@code machine} moves a treatment through its phases.
 *   <li>{@code escalation} alone says that a person is needed.
 *   <li>{@code guard} alone says that something may not be done now.
 *   <li>{@code fault} keeps the node's faults, and finds the ladder that they call for.
 *   <li>{@code node}, {@code treatment} and {@code config} are the immutable state and settings.
 * </ul>
 */
@NullMarked
package io.rackmedic.collector.policy;

import org.jspecify.annotations.NullMarked;
