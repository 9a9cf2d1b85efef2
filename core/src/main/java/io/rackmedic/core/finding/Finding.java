package io.rackmedic.core.finding;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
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
 * @param status where the fault stands; mere information is always active
 * @param alert the name of the alert in Alertmanager that it stands for
 * @param host in triage, the host that the input names for it
 */
public record Finding(
    String kind,
    Severity severity,
    String device,
    @Nullable Integer code,
    String evidence,
    String advice,
    String check,
    @Nullable String needs,
    FaultStatus status,
    @Nullable String alert,
    @Nullable String host) {
  public static final Comparator<Finding> WORST_FIRST =
      Comparator.comparing(Finding::shownSeverity)
          .reversed()
          .thenComparing(Finding::kind)
          .thenComparing(Finding::device)
          .thenComparing(finding -> requireNonNullElse(finding.code(), -1))
          .thenComparing(finding -> requireNonNullElse(finding.host(), ""));

  private static final Comparator<Finding> WEIGHT =
      Comparator.comparing(Finding::shownSeverity)
          .thenComparing(Finding::severity)
          .thenComparing(Finding::status, Comparator.reverseOrder());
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
    alert = alert == null ? null : Texts.clip(alert, 80);
    host = host == null ? null : Texts.clip(host, 253);
  }

  public Finding(
      String kind,
      Severity severity,
      String device,
      @Nullable Integer code,
      String evidence,
      String advice,
      String check) {
    this(
        kind,
        severity,
        device,
        code,
        evidence,
        advice,
        check,
        null,
        FaultStatus.ACTIVE,
        null,
        null);
  }

  /**
   * A finding in JSON. Readers that know nothing of statuses go by {@code severity} alone, so a
   * fault that is not open is {@code info} there.
   *
   * @param status a {@link FaultStatus}'s word, or one that only a newer version knows; absent if
   *     it is active
   * @param faultSeverity how bad it is when it is open; absent while it is
   */
  public record Published(
      String kind,
      Severity severity,
      String device,
      @Nullable Integer code,
      String evidence,
      String advice,
      String check,
      @Nullable String needs,
      @Nullable String status,
      @Nullable Severity faultSeverity,
      @Nullable String alert,
      @Nullable String host) {}

  @JsonValue
  public Published published() {
    return new Published(
        kind,
        shownSeverity(),
        device,
        code,
        evidence,
        advice,
        check,
        status.isOpen() ? needs : null,
        status == FaultStatus.ACTIVE ? null : status.word(),
        status.isOpen() ? null : severity,
        alert,
        host);
  }

  /** A status that this version does not know leads to nothing. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Finding of(Published json) {
    FaultStatus status =
        json.status() == null
            ? FaultStatus.ACTIVE
            : Word.find(FaultStatus.class, json.status())
                .orElse(json.severity().isFault() ? FaultStatus.UNCONFIRMED : FaultStatus.IGNORED);
    return new Finding(
        json.kind(),
        status.isOpen()
            ? json.severity()
            : requireNonNullElse(json.faultSeverity(), json.severity()),
        json.device(),
        json.code(),
        json.evidence(),
        json.advice(),
        json.check(),
        json.needs(),
        status,
        json.alert(),
        json.host());
  }

  public Finding needing(@Nullable Cure cure) {
    return new Finding(
        kind,
        severity,
        device,
        code,
        evidence,
        advice,
        check,
        cure == null ? null : cure.word(),
        status,
        alert,
        host);
  }

  public Finding fromAlert(@Nullable String name) {
    return new Finding(
        kind, severity, device, code, evidence, advice, check, needs, status, name, host);
  }

  public Finding on(String name) {
    return new Finding(
        kind, severity, device, code, evidence, advice, check, needs, status, alert, name);
  }

  public Finding withDevice(String other) {
    return new Finding(
        kind, severity, other, code, evidence, advice, check, needs, status, alert, host);
  }

  public Finding withStatus(FaultStatus other) {
    return new Finding(
        kind, severity, device, code, evidence, advice, check, needs, other, alert, host);
  }

  /** The same finding, with the reason for its status after the evidence. */
  public Finding withStatus(FaultStatus other, String reason) {
    return withStatus(other).withRemark(reason);
  }

  /** The same finding, with this in brackets after the evidence. */
  public Finding withRemark(String remark) {
    return new Finding(
        kind,
        severity,
        device,
        code,
        evidence + " (" + remark + ")",
        advice,
        check,
        needs,
        status,
        alert,
        host);
  }

  /** What people, scripts and metrics are shown: {@code info}, unless it is an open fault. */
  public Severity shownSeverity() {
    return status.isOpen() ? severity : Severity.INFO;
  }

  /** Whether it counts against the node's health, confirmed or not. */
  public boolean isOpenFault() {
    return shownSeverity().isFault();
  }

  /** Whether it is a fault that its check sees now. */
  public boolean isActiveFault() {
    return severity.isFault() && status == FaultStatus.ACTIVE;
  }

  /** What makes two findings the same one, however their evidence or severity has moved. */
  public record Key(String kind, String device, @Nullable Integer code) {
    /** As in {@code gpu-xid 79 0000:3b:00.0}. */
    public String title() {
      return kind + (code == null ? "" : " " + code) + " " + device;
    }
  }

  /** One for each key and host, worst first. Between equals, the earlier wins. */
  public static List<Finding> worstOfEach(List<Finding> findings) {
    record Identity(Key key, @Nullable String host) {}
    var byKey = new HashMap<Identity, Finding>();
    findings.forEach(finding ->
        byKey.merge(
            new Identity(finding.key(), finding.host()),
            finding,
            (first, second) -> WEIGHT.compare(second, first) > 0 ? second : first));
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

  /** False for a kind that only a newer agent knows. */
  public boolean isOfAKind(Predicate<FindingKind> sort) {
    return knownKind().filter(sort).isPresent();
  }

  /** Whether it is an open fault on which jobs fail. */
  public boolean isFailure() {
    return shownSeverity() == Severity.FAILED;
  }

  public boolean isFromTest() {
    return check.equals("tests");
  }

  public boolean isFromKernelLog() {
    return check.equals("kernel-log");
  }

  /** Whether it rests on what the agent remembers, so that no fresh reading shows it. */
  public boolean isRemembered() {
    return isFromKernelLog()
        || Set.of("bmc", "cables").contains(check)
        || isOfAKind(FindingKind::isRemembered);
  }

  public String title() {
    return key().title();
  }
}
