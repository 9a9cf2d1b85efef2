package io.rackmedic.collector.policy.node;

/**
 * What a desired state is for. An observation carries the claim that had been acted on before it
 * was made, so that an older look confirms nothing.
 *
 * @param owner the id of the treatment or of the test's reservation
 */
public record Claim(Purpose purpose, String owner) {
  public static final Claim NONE = new Claim(Purpose.NONE, "");

  /** A drain of ours that nothing needs any more has yet to be lifted. */
  public static final Claim LEFTOVER = new Claim(Purpose.RETURN, "");

  /** Whether the node is to go out of service or back in. */
  public enum Purpose {
    NONE,
    DRAIN,
    RETURN
  }

  public static Claim toDrain(String owner) {
    return new Claim(Purpose.DRAIN, owner);
  }

  public static Claim toReturn(String owner) {
    return new Claim(Purpose.RETURN, owner);
  }
}
