package io.rackmedic.core.finding;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.text.Texts;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One thing worth telling the operator about one device.
 *
 * @param kind a {@link FindingKind}'s word, or one that only a newer agent knows
 * @param device a PCI address, a port such as {@code mlx5_0/1}, a device node's path or a module
 * @param code the Xid or SXid
 * @param check the check that raised it, which is the only one that may clear it
 * @param needs a {@link Cure}'s word, where the kind alone does not tell
 */
public record Finding(
    String kind,
    Severity severity,
    String device,
    @Nullable Integer code,
    String evidence,
    String advice,
    String check,
    @Nullable String needs) {
  public static final Comparator<Finding> WORST_FIRST =
      Comparator.comparing(Finding::severity)
          .reversed()
          .thenComparing(Finding::kind)
          .thenComparing(Finding::device)
          .thenComparing(finding -> requireNonNullElse(finding.code(), -1));

  private static final String AFTER_BOOT = "normal so soon after boot";
  private static final Pattern KIND = Pattern.compile("[a-z][a-z0-9-]{0,63}");

  public Finding {
    if (!KIND.matcher(kind).matches()) {
      throw new IllegalArgumentException("'" + Texts.clip(kind, 80) + "' is not a kind of finding");
    }
    device = Texts.clip(device, 128);
    evidence = Texts.clip(evidence, 1000);
    advice = Texts.clip(advice, 600);
    check = Texts.clip(check, 64);
    needs = needs == null ? null : Texts.clip(needs, 32);
  }

  public Finding(
      String kind,
      Severity severity,
      String device,
      @Nullable Integer code,
      String evidence,
      String advice,
      String check) {
    this(kind, severity, device, code, evidence, advice, check, null);
  }

  public Finding needing(@Nullable Cure cure) {
    return new Finding(
        kind, severity, device, code, evidence, advice, check, cure == null ? null : cure.word());
  }

  /** What makes two findings the same one, however their evidence or severity has moved. */
  public record Key(String kind, String device, @Nullable Integer code) {}

  /** One for each key, worst first. Between equals, the earlier wins. */
  public static List<Finding> worstOfEach(List<Finding> findings) {
    var byKey = new HashMap<Key, Finding>();
    findings.forEach(finding ->
        byKey.merge(
            finding.key(),
            finding,
            (first, second) -> second.severity.compareTo(first.severity) > 0 ? second : first));
    return byKey.values().stream().sorted(WORST_FIRST).toList();
  }

  public Key key() {
    return new Key(kind, device, code);
  }

  /** Whether one of them is the same fault, whatever its severity and evidence. */
  public boolean isAmong(List<Finding> others) {
    Key own = key();
    return others.stream().anyMatch(other -> other.key().equals(own));
  }

  public Optional<FindingKind> knownKind() {
    return FindingKind.named(kind);
  }

  public FindingKind.Onset onset() {
    return knownKind().map(FindingKind::onset).orElse(FindingKind.Onset.AT_ONCE);
  }

  public boolean is(FindingKind other) {
    return kind.equals(other.word());
  }

  /** The same finding as {@code info}, with the reason why it is no fault yet. */
  public Finding excused(String reason) {
    return new Finding(
        kind, Severity.INFO, device, code, evidence + " (" + reason + ")", advice, check);
  }

  public Finding excusedByBoot() {
    return excused(AFTER_BOOT);
  }

  /** Whether it would be a fault, if the node had not just booted. */
  public boolean isExcusedByBoot() {
    return evidence.endsWith(AFTER_BOOT + ")");
  }

  /** As in {@code gpu-xid 79 0000:3b:00.0}. */
  public String title() {
    return kind + (code == null ? "" : " " + code) + " " + device;
  }
}
