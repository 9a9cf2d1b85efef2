package io.rackmedic.core.trial;

import io.rackmedic.core.text.Word;

/** What is put to the test. */
public enum TestKind implements Word {
  LINK,
  GPU,
  PROBE
}
