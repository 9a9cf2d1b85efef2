package io.rackmedic.core.profile;

/** One line of a profile. */
public interface Need {
  Requirement holdAgainst(NodeFacts node);
}
