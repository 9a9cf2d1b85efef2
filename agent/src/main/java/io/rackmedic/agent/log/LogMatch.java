package io.rackmedic.agent.log;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that a rule or a recovery matched.
 *
 * @param mends the starts of the ids that it makes harmless
 * @param cancels the ids that it shows to have been no event at all
 * @param times how many events the message stands for
 */
record LogMatch(
    String rule,
    String device,
    @Nullable Integer code,
    List<String> mends,
    List<String> cancels,
    int times) {
  /** For a message that is about the whole driver. */
  static final String EVERY_DEVICE = "";

  LogMatch(String rule, String device, @Nullable Integer code, List<String> mends) {
    this(rule, device, code, mends, List.of(), 1);
  }
}
