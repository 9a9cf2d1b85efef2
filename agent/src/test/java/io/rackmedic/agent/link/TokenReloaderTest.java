package io.rackmedic.agent.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.wire.JoinToken;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class TokenReloaderTest {
  private static final JoinToken FIRST = new JoinToken("a".repeat(64), "1".repeat(64));
  private static final JoinToken SECOND = new JoinToken("b".repeat(64), "2".repeat(64));

  private volatile Supplier<Optional<JoinToken>> file;
  private final TokenReloader tokens =
      new TokenReloader(FIRST, () -> file.get(), CollectorTrustManager.pinnedBy(FIRST));

  @Test
  void aReplacedTokenDoesNotComeBackWhenItsFileIsGoneOrGarbled() {
    file = () -> Optional.of(SECOND);
    assertThat(tokens.latest()).isEqualTo(SECOND);

    file = Optional::empty;
    assertThat(tokens.latest()).isEqualTo(SECOND);

    file =
        () -> {
          throw new BadInputException("It does not hold a join token.");
        };
    assertThat(tokens.latest()).isEqualTo(SECOND);
  }

  @Test
  void aDeadMountHoldsOneThreadAndNoConnection() {
    var mount = new Semaphore(0);
    var reads = new AtomicInteger();
    file =
        () -> {
          reads.incrementAndGet();
          mount.acquireUninterruptibly();
          return Optional.of(SECOND);
        };

    assertThat(tokens.latest()).isEqualTo(FIRST);
    assertThat(tokens.latest()).isEqualTo(FIRST);
    assertThat(reads).hasValue(1);
    mount.release();
  }
}
