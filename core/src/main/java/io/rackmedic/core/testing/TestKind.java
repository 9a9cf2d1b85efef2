package io.rackmedic.core.testing;

import io.rackmedic.core.text.Word;

/** What is put to the test. */
public enum TestKind implements Word {
  LINK,
  GPU,
  PROBE,
  BURN
}
