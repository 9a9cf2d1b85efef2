package io.rackmedic.collector.fleet;

import io.rackmedic.collector.incident.Incidents;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.testing.TestRules;

/**
 * All that the site has said about how its fleet is run.
 *
 * @param written the settings that the rest was read from, for the recording
 */
public record FleetConfig(
    Policy policy, TestRules tests, Incidents.Rules incidents, PolicySettings written) {
  /** For rules that were read from no settings. */
  public FleetConfig(Policy policy, TestRules tests, Incidents.Rules incidents) {
    this(policy, tests, incidents, PolicySettings.DEFAULT);
  }
}
