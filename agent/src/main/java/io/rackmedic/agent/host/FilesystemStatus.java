package io.rackmedic.agent.host;

import io.rackmedic.core.text.Texts;
import java.util.List;

/** What came of asking a mounted filesystem for its size. */
public sealed interface FilesystemStatus {
  int EIO = 5;
  int EROFS = 30;

  /**
   * It answered. A total of zero means that it has no such limit, or did not tell.
   *
   * @param availableBytes what users other than root can still take
   */
  record Usage(long bytes, long availableBytes, long inodes, long freeInodes)
      implements FilesystemStatus {
    public static final Usage UNTOLD = new Usage(0, 0, 0, 0);
  }

  /** The call failed with this error number. */
  record Failed(int errno) implements FilesystemStatus {}

  /** The call has not returned. */
  record Hung() implements FilesystemStatus {}

  /** We could not make the call, which says nothing about the filesystem. */
  record NotAsked(String reason) implements FilesystemStatus {}

  default String text() {
    return switch (this) {
      case Usage(long bytes, long available, long inodes, long freeInodes) ->
          "usage " + bytes + " " + available + " " + inodes + " " + freeInodes;
      case Failed(int errno) -> "failed " + errno;
      case Hung _ -> "hung";
      case NotAsked(String reason) -> "not-asked " + reason;
    };
  }

  static FilesystemStatus parse(String text) {
    String[] wordAndRest = text.split(" ", 2);
    String rest = wordAndRest.length > 1 ? wordAndRest[1] : "";
    List<Long> numbers =
        Texts.words(rest).stream().flatMap(word -> Numbers.parse(word).stream()).toList();
    return switch (wordAndRest[0]) {
      case String word when word.equals("usage") && numbers.size() == 4 ->
          new Usage(numbers.get(0), numbers.get(1), numbers.get(2), numbers.get(3));
      case String word when word.equals("failed") && numbers.size() == 1 ->
          new Failed(numbers.getFirst().intValue());
      case "hung" -> new Hung();
      case "not-asked" -> new NotAsked(rest);
      default -> new NotAsked("'" + Texts.clip(text, 80) + "' is not a filesystem's status");
    };
  }
}
