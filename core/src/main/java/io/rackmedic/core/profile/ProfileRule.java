package io.rackmedic.core.profile;

/** One line of a profile. */
public interface ProfileRule {
  Requirement evaluate(NodeFacts node);
}
