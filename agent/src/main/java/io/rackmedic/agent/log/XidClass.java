package io.rackmedic.agent.log;

import io.rackmedic.agent.log.LogRule.Until;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Word;
import org.jspecify.annotations.Nullable;

/** What an Xid or SXid calls for. */
public enum XidClass implements Word {
  APP(
      Severity.INFO,
      Until.AGED,
      "A program faulted and the GPU is fine. Look at the job, not the node."),
  INFO(Severity.INFO, Until.AGED, "Nothing, unless another error was logged with it."),
  RESET(
      Severity.FAILED,
      Until.GPU_WORKS,
      "Drain the node and reset the GPU. If the fault comes back, send the vendor a 'rackmedic"
          + " capture'."),
  LINK(
      Severity.FAILED,
      Until.GPU_WORKS,
      "Drain the node and reset its GPUs. If the fault comes back, have the NVLink hardware"
          + " inspected at both ends."),
  REBOOT(
      Severity.FAILED,
      Until.GPU_WORKS,
      "Drain the node and reboot it. If the fault comes back, send the vendor a 'rackmedic"
          + " capture'."),
  HARDWARE(
      Severity.FAILED,
      Until.REBOOT,
      "Drain the node and have the GPU and its power cables inspected."),
  UNKNOWN(
      Severity.DEGRADED,
      Until.AGED,
      "Look the code up in NVIDIA's catalogue, and give it a class in the agent's settings.");

  final Severity severity;
  final Until until;
  final String advice;

  @Nullable Cure needs() {
    return switch (this) {
      case RESET, LINK -> Cure.RESET;
      case REBOOT -> Cure.REBOOT;
      case HARDWARE -> Cure.REPLACEMENT;
      case APP, INFO, UNKNOWN -> null;
    };
  }

  XidClass(Severity severity, Until until, String advice) {
    this.severity = severity;
    this.until = until;
    this.advice = advice;
  }
}
