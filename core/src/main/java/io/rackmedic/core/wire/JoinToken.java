package io.rackmedic.core.wire;

import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Lets a node enrol, and tells it which collector to believe.
 *
 * @param authorityPin the SHA-256 of the public key of the collector's certificate authority
 */
public record JoinToken(String secret, String authorityPin) {
  /** For a node that does not mean to enrol. */
  public static final JoinToken NONE = new JoinToken("", "");

  private static final Pattern FORM = Pattern.compile("join1\\.([0-9a-f]{64})\\.([0-9a-f]{64})");

  public static Optional<JoinToken> parse(String text) {
    Matcher form = FORM.matcher(text);
    return form.matches()
        ? Optional.of(new JoinToken(form.group(1), form.group(2)))
        : Optional.empty();
  }

  public static String pinOf(X509Certificate authority) {
    return Secrets.hash(authority.getPublicKey().getEncoded());
  }

  public String text() {
    return "join1." + secret + "." + authorityPin;
  }

  @Override
  public String toString() {
    return "JoinToken[secret hidden]";
  }
}
