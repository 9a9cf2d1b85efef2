package io.rackmedic.agent.host;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProcessStatTest {
  @Test
  void aProcessCannotChooseItsStateByItsName() {
    assertThat(new ProcessStat("7 (a) Z b) S 1").isZombie()).isFalse();
    assertThat(new ProcessStat("7 (a) D b) Z 1").isZombie()).isTrue();
    assertThat(new ProcessStat("7 (a) D b) S 1").isUninterruptible()).isFalse();
    assertThat(new ProcessStat("7 (a) D 1").isUninterruptible()).isTrue();
  }
}
