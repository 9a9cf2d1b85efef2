package io.rackmedic.agent.sense;

/** A check needs a source that has no reading. It becomes a blind spot. */
public final class MissingReadingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MissingReadingException(String reason) {
    super(reason, null, false, false);
  }
}
