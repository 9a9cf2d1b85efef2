package io.rackmedic.app;

import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.Secrets;
import io.rackmedic.runtime.process.Logging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Jazzer's way in. bin/fuzz runs it. */
public final class Fuzzing {
  private static FuzzTarget target;

  private Fuzzing() {}

  /** Starts each target's corpus in the folder, and prints their names. */
  public static void main(String[] arguments) throws IOException {
    for (FuzzTarget each : FuzzTarget.values()) {
      Path corpus = Files.createDirectories(Path.of(arguments[0], each.word()));
      Files.createDirectories(Path.of(corpus + ".found"));
      for (byte[] seed : each.seeds()) {
        Files.write(corpus.resolve(Secrets.hash(seed)), seed);
      }
      System.out.println(each.word());
    }
  }

  public static void fuzzerInitialize(String[] arguments) {
    Logging.quiet();
    target = Word.parse(FuzzTarget.class, arguments[0]);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    try {
      target.take(input);
    } catch (BadInputException | MalformedException e) {
      // A clear refusal is a right answer.
    }
  }
}
