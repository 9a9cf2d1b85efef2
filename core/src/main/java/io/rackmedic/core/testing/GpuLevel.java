package io.rackmedic.core.testing;

import io.rackmedic.core.text.Word;

/** How long the GPU self-test takes. */
public enum GpuLevel implements Word {
  /** One round: seconds. */
  QUICK,
  /** Round after round for a minute, so that the GPU is hot. */
  THOROUGH
}
