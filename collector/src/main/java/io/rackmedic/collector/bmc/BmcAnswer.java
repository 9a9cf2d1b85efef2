package io.rackmedic.collector.bmc;

import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.util.List;

/** How a {@link BmcRequest} has ended. The names are part of the recording's format. */
public record BmcAnswer(Status status, String detail, List<Step> steps) {
  /** What is known about the machine's power. */
  public enum Status implements Word {
    /** The BMC is this machine's, and the machine is on. */
    CONFIRMED,
    /** Nothing was switched, and nothing should be. */
    REFUSED,
    /** Nothing was switched, and another try may work. */
    UNAVAILABLE,
    /** It was off, and is on again. */
    CYCLED,
    /** It is on, and was never seen off. */
    STAYED_ON,
    MAY_BE_OFF
  }

  public BmcAnswer {
    detail = Texts.clip(detail, 600);
  }

  public static BmcAnswer unavailable(String why) {
    return new BmcAnswer(Status.UNAVAILABLE, why, List.of());
  }
}
