package io.rackmedic.core.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.std.StringDeserializer;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one copy of each short string that keeps coming. Nodes are much alike, and a collector
 * holds thousands of them.
 */
final class SharedStrings extends StringDeserializer {
  private static final long serialVersionUID = 1;
  private static final int LONGEST = 64;
  private static final AtomicReferenceArray<@Nullable String> LATEST =
      new AtomicReferenceArray<>(1 << 12);

  @Override
  public @Nullable String deserialize(JsonParser parser, DeserializationContext context)
      throws IOException {
    String text = super.deserialize(parser, context);
    if (text == null || text.length() > LONGEST) {
      return text;
    }
    int place = text.hashCode() & (LATEST.length() - 1);
    String known = LATEST.getAcquire(place);
    if (text.equals(known)) {
      return known;
    }
    LATEST.setRelease(place, text);
    return text;
  }
}
