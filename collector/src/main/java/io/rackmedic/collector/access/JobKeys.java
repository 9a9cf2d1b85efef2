package io.rackmedic.collector.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.time.Clock;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Keys that open one job's report until a moment. Each is signed with the hash of the token that
 * made it, so none is stored, and revoking that token ends them.
 */
public record JobKeys(Tokens tokens, Clock clock) {
  private static final String ALGORITHM = "HmacSHA256";
  private static final Pattern KEY =
      Pattern.compile("job1\\.(\\d{1,11})\\.(\\p{XDigit}{64})\\.(.{1,253})");

  public static String create(StoredToken maker, String job, Instant until) {
    return "job1."
        + until.getEpochSecond()
        + "."
        + signature(maker, job, until.getEpochSecond())
        + "."
        + maker.name();
  }

  public static boolean isOne(String secret) {
    return KEY.matcher(secret).matches();
  }

  public boolean opens(String key, String job) {
    Matcher parts = KEY.matcher(key);
    if (!parts.matches()) {
      return false;
    }
    long until = Long.parseLong(parts.group(1));
    return clock.now().getEpochSecond() < until
        && Stream.of(Role.ADMIN, Role.VIEWER)
            .flatMap(role -> tokens.find(role, parts.group(3)).stream())
            .anyMatch(maker ->
                MessageDigest.isEqual(
                    signature(maker, job, until).getBytes(UTF_8), parts.group(2).getBytes(UTF_8)));
  }

  private static String signature(StoredToken maker, String job, long until) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(maker.hash().getBytes(UTF_8), ALGORITHM));
      return HexFormat.of().formatHex(mac.doFinal((until + " " + job).getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has " + ALGORITHM, e);
    }
  }
}
