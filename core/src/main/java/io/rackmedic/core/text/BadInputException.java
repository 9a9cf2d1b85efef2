package io.rackmedic.core.text;

/** A mistake by the user. Its message is shown as it is, with no stack trace. */
public class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }
}
