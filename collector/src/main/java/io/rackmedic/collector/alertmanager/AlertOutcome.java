package io.rackmedic.collector.alertmanager;

import io.rackmedic.core.text.Word;

/** What became of one alert from Alertmanager. */
public enum AlertOutcome implements Word {
  FIRING,
  RESOLVED,
  UNMAPPED,
  UNKNOWN_NODE
}
