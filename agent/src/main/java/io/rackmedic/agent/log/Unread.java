package io.rackmedic.agent.log;

/** Why a part of a log was not judged. */
public enum Unread {
  LONG_LINE(
      "a line is longer than 16 KiB, and its end was not read",
      "save only the kernel's lines, as 'journalctl -k' does"),
  BINARY(
      "there is compressed or binary data among the text, which was not read",
      "if files were joined, give each as an argument of its own"),
  OTHER_ENCODING("the encoding changes, and the text in the other one was not read", BINARY.advice),
  AFTER_GZIP("something else follows the gzip data, and was not read", BINARY.advice),
  DAMAGED_GZIP("the gzip file is cut short or damaged, so the rest was not judged", ""),
  JOINED_MESSAGES(
      "a line holds several messages, and only the first was judged",
      "save the log with one message on each line"),
  TOO_MANY_HOSTS(
      "the log names more hosts than can be judged at once, and the further ones were not",
      "split it by host"),
  MESSAGE_AS_BYTES(
      "the journal gives a kernel message as a list of bytes, which was not read",
      "save it without '-o json'");

  private final String cause;
  private final String advice;

  Unread(String cause, String advice) {
    this.cause = cause;
    this.advice = advice;
  }

  public String describe(long line) {
    return "at line " + line + ", " + cause;
  }

  public String describeWithAdvice(long line) {
    return describe(line) + (advice.isEmpty() ? "" : "; " + advice);
  }
}
