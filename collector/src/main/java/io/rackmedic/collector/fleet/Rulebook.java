package io.rackmedic.collector.fleet;

import io.rackmedic.collector.oversight.Incidents;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.trial.TestRules;

/** All that the site has said about how its fleet is run. */
public record Rulebook(Policy policy, TestRules tests, Incidents.Rules incidents) {}
