package io.rackmedic.collector.policy.node;

/**
 * A test's claim on a node.
 *
 * @param claim differs each time that the node is reserved
 * @param ordered whether an operator named this very node
 */
public record Reservation(String run, String claim, String author, boolean ordered) {}
