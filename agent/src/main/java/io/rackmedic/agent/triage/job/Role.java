package io.rackmedic.agent.triage.job;

import io.rackmedic.core.text.Word;

/**
 * What a message says of why a job failed. Ranks buffer their output, so the order of the lines
 * decides only between messages of the same role. Those that explain most come first.
 */
enum Role implements Word {
  /** A fault of a node that no job can bring about. */
  PROOF,
  /** Enough by itself to end a job. */
  CAUSE,
  /** It began here, but for one of several reasons. */
  CLUE,
  /** Another rank failed or stalled first. */
  WITNESS,
  /** A warning that jobs can survive. */
  WARNING,
  /** The launcher says that something failed, and not why. */
  NOTICE,
  /** The scheduler ended the job. That is the cause only if nothing had gone wrong before. */
  ENDING,
  /** A run came to its proper end. */
  PASS,
  /** No error. It only shows that this is a job's log. */
  MARK
}
