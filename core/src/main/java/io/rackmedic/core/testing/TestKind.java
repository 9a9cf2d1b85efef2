package io.rackmedic.core.testing;

import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.text.Word;
import java.util.Optional;

/** What is put to the test. */
public enum TestKind implements Word {
  LINK,
  GPU,
  PROBE,
  BURN,
  /** Between the GPUs of one node. */
  COPIES,
  NCCL,
  PROFILE,
  CABLING,
  /** Whether a node came through its acceptance with no boot and no fault. */
  HEALTH;

  /** The kind of finding that a failure raises, if it raises any. */
  public Optional<FindingKind> finding() {
    return Optional.ofNullable(
        switch (this) {
          case LINK -> FindingKind.LINK_TEST_FAILED;
          case GPU -> FindingKind.GPU_TEST_FAILED;
          case BURN -> FindingKind.BURN_TEST_FAILED;
          case COPIES -> FindingKind.COPY_TEST_FAILED;
          case NCCL -> FindingKind.NCCL_TEST_FAILED;
          case PROFILE, CABLING, HEALTH -> FindingKind.ACCEPTANCE_FAILED;
          case PROBE -> null;
        });
  }

  /** The figure by which its devices are compared with their peers, and with their own past. */
  public Optional<Figure> speed() {
    return Optional.ofNullable(
        switch (this) {
          case LINK -> Figure.SHARE_OF_RATE;
          case GPU -> Figure.DEVICE_TO_DEVICE;
          case BURN -> Figure.TERAFLOPS;
          case COPIES -> Figure.PEER_COPIES;
          case NCCL -> Figure.BUS_BANDWIDTH;
          case PROBE, PROFILE, CABLING, HEALTH -> null;
        });
  }
}
