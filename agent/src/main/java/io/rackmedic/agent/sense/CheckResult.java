package io.rackmedic.agent.sense;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects what one check has to say. */
public final class CheckResult {
  private final String check;
  private final List<Finding> findings = new ArrayList<>();
  private final List<BlindSpot> blindSpots = new ArrayList<>();
  private final List<BlindSpot> uncleared = new ArrayList<>();

  public CheckResult(String check) {
    this.check = check;
  }

  public String check() {
    return check;
  }

  public void raise(Finding finding) {
    findings.add(finding);
  }

  public void raise(
      FindingKind kind, Severity severity, String device, String evidence, String advice) {
    findings.add(new Finding(kind.word(), severity, device, null, evidence, advice, check));
  }

  /**
   * Says that something could not be judged, so that earlier findings on it stand.
   *
   * @param device null for all that this check looks at
   */
  public void cannotTell(@Nullable String device, String reason) {
    blindSpots.add(new BlindSpot(check, device, reason));
  }

  public void cannotTell(BlindSpot spot) {
    blindSpots.add(spot);
  }

  /**
   * Says that a fault of the device could not be seen now. Unlike {@link #cannotTell}, that is a
   * blind spot only where such a fault is open.
   */
  public void cannotClear(@Nullable String device, String reason) {
    uncleared.add(new BlindSpot(check, device, reason));
  }

  public List<BlindSpot> uncleared() {
    return List.copyOf(uncleared);
  }

  public List<Finding> findings() {
    return List.copyOf(findings);
  }

  public List<BlindSpot> blindSpots() {
    return List.copyOf(blindSpots);
  }
}
