package io.rackmedic.collector.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class PartnerBudgetTest {
  @Test
  void aLoanThatEndsEarlyAfterMidnightAddsNothingToTheNewDay() {
    var budget = new PartnerBudget();
    Instant midnight = Instant.parse("2026-03-02T00:00:00Z");
    assertThat(budget.mayBorrow("a", midnight.minusSeconds(60))).isTrue();
    budget.charge("a", Duration.ofMinutes(15));
    assertThat(budget.mayBorrow("b", midnight)).isTrue();
    budget.charge("a", Duration.ofMinutes(-13));

    budget.charge("a", PartnerBudget.A_DAY);
    assertThat(budget.mayBorrow("a", midnight.plusSeconds(9000))).isFalse();
  }
}
