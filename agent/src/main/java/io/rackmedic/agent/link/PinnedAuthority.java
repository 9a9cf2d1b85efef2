package io.rackmedic.agent.link;

import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.JoinToken;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;

/**
 * The authority that the join token names. It signs nothing but collectors, so the host name proves
 * nothing more and is not checked.
 */
final class PinnedAuthority {
  private final String pin;
  private volatile List<X509Certificate> lastValid = List.of();

  PinnedAuthority(String pin) {
    this.pin = pin;
  }

  String pin() {
    return pin;
  }

  boolean isLastIn(X509Certificate[] chain) {
    return chain.length >= 2 && JoinToken.pinOf(chain[chain.length - 1]).equals(pin);
  }

  /** Of a chain in which it is the last. */
  void validate(X509Certificate[] chain) throws CertificateException {
    if (lastValid.equals(List.of(chain))) {
      return;
    }
    try {
      var parameters = new PKIXParameters(Set.of(new TrustAnchor(chain[chain.length - 1], null)));
      parameters.setRevocationEnabled(false);
      CertPathValidator.getInstance("PKIX")
          .validate(
              CertificateFactory.getInstance("X.509")
                  .generateCertPath(List.of(chain).subList(0, chain.length - 1)),
              parameters);
      lastValid = List.of(chain);
    } catch (GeneralSecurityException e) {
      throw new CertificateException("its certificate is not valid: " + Texts.reason(e));
    }
  }
}
