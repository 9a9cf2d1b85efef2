package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.sense.CheckResult;

/**
 * Reads what one tool printed on one host. The text may be an excerpt, and have any indentation.
 */
interface OutputReader {
  /** The most devices that a reader remembers. */
  int MOST_DEVICES = 64;

  /** Whether the line is this tool's. */
  boolean take(String line);

  /** Ends the text. False if it held nothing to judge. */
  boolean judge(CheckResult result);
}
