package io.rackmedic.collector.access;

import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** The time in which every certificate of a chain is valid. */
public record Validity(Instant from, Instant until) {
  static Validity of(List<X509Certificate> chain) {
    return new Validity(
        Collections.max(chain.stream().map(each -> each.getNotBefore().toInstant()).toList()),
        Collections.min(chain.stream().map(each -> each.getNotAfter().toInstant()).toList()));
  }
}
