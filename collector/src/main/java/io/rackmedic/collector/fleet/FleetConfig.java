package io.rackmedic.collector.fleet;

import io.rackmedic.collector.incident.Incidents;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.testing.TestRules;

/** All that the site has said about how its fleet is run. */
public record FleetConfig(Policy policy, TestRules tests, Incidents.Rules incidents) {}
