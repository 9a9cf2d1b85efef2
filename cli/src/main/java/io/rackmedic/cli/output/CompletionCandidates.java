package io.rackmedic.cli.output;

import io.rackmedic.core.text.Word;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The words that an argument may be, for the shell to complete. picocli needs a class for each set.
 */
public abstract class CompletionCandidates implements Iterable<String> {
  private final List<String> words;

  protected CompletionCandidates(Stream<? extends Word> choices) {
    words = choices.map(Word::word).toList();
  }

  @Override
  public final Iterator<String> iterator() {
    return words.iterator();
  }
}
