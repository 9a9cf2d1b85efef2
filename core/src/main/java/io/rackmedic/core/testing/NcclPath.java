package io.rackmedic.core.testing;

import io.rackmedic.core.text.Word;
import java.util.Locale;
import java.util.regex.Pattern;

/** What an all-reduce crosses. Its word stands for the device in a result. */
public enum NcclPath implements Word {
  WITHIN_NODE,
  /** Within one node, with NVLink and shared memory switched off. */
  THROUGH_ADAPTERS,
  /** Between two nodes. */
  ACROSS_NODES,
  /** Between all nodes that have passed in pairs. */
  ALL_NODES;

  /** Its key in a profile, as in {@code withinNode}. */
  public String key() {
    return Pattern.compile("-(.)")
        .matcher(word())
        .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
  }
}
