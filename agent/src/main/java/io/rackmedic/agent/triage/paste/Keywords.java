package io.rackmedic.agent.triage.paste;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds which of many things a line may be about, in one pass however many there are. */
public final class Keywords<T> {
  /** A keyword is looked up by its first four characters, so none may be shorter. */
  private static final int KEY_LENGTH = 4;

  private static final int SLOT_BITS = 14;

  private record Keyword(String text, int owner) {}

  private final List<T> owners;
  private final Keyword[][] slots = new Keyword[1 << SLOT_BITS][];

  public Keywords(List<T> owners, Function<T, List<String>> keywordsOf) {
    this.owners = List.copyOf(owners);
    IntStream.range(0, owners.size())
        .boxed()
        .flatMap(at -> keywordsOf.apply(owners.get(at)).stream().map(text -> new Keyword(text, at)))
        .collect(Collectors.groupingBy(keyword -> slotOf(keyword.text())))
        .forEach((slot, keywords) -> slots[slot] = keywords.toArray(Keyword[]::new));
  }

  private static int slotOf(String keyword) {
    if (keyword.length() < KEY_LENGTH) {
      throw new IllegalArgumentException("The keyword '" + keyword + "' is too short");
    }
    return slot(keyword.chars().limit(KEY_LENGTH).reduce(0, Keywords::shift));
  }

  private static int shift(int key, int next) {
    return (key << 8) | (next & 0xff);
  }

  private static int slot(int key) {
    return (key * 0x9e3779b1) >>> (Integer.SIZE - SLOT_BITS);
  }

  /** Those with a keyword in the line, in the order in which they were given. */
  public List<T> in(String line) {
    BitSet found = null;
    int key = 0;
    for (int last = 0; last < line.length(); last++) {
      key = shift(key, line.charAt(last));
      Keyword[] keywords = slots[slot(key)];
      for (int i = 0; keywords != null && i < keywords.length; i++) {
        if (line.startsWith(keywords[i].text(), last + 1 - KEY_LENGTH)) {
          found = found == null ? new BitSet(owners.size()) : found;
          found.set(keywords[i].owner());
        }
      }
    }
    if (found == null) {
      return List.of();
    }
    var matching = new ArrayList<T>();
    for (int at = found.nextSetBit(0); at >= 0; at = found.nextSetBit(at + 1)) {
      matching.add(owners.get(at));
    }
    return matching;
  }
}
