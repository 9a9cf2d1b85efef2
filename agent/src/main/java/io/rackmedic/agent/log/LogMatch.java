package io.rackmedic.agent.log;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that a rule or a recovery matched.
 *
 * @param mends the starts of the ids that it makes harmless
 */
record LogMatch(String rule, String device, @Nullable Integer code, List<String> mends) {
  /** For a message that is about the whole driver. */
  static final String EVERY_DEVICE = "";
}
