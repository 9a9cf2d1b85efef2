package io.rackmedic.collector.policy;

/** A test's claim on a node. */
public record Reservation(String run, String author) {}
