package io.rackmedic.core.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A token.
 *
 * @param token the secret, shown only in the answer that creates it
 */
public record TokenView(String name, Role role, Instant createdAt, @Nullable String token) {
  /** The body of {@code GET tokens}. */
  public record Page(List<TokenView> tokens, @Nullable String next) {}
}
