package io.rackmedic.collector.scheduler;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The reasons that Slurm writes by itself, from 21.08 to 26.05. Slurm records no author that would
 * tell them from a person's, so only their text can.
 */
enum SlurmReason {
  /** With DOWN. A reason that is already there stays, and from 23.02 most are appended to it. */
  DOWN(
      "Not responding",
      "Node unexpectedly rebooted",
      "ResumeTimeout reached",
      "reboot timed out",
      "NO NETWORK ADDRESS FOUND"),

  /** With DRAIN, and only on a node that is not drained yet. */
  FIRST_DRAIN(
      "Prolog error",
      "Epilog error",
      "Prolog/Epilog failure",
      "Job env setup error",
      "batch job complete failure",
      "Duplicate jobid",
      "Bad core count"),

  /** With DRAIN, in place of whatever reason was there. */
  REPLACING_DRAIN(
      "(Kill task failed|Job step not running)( \\(.*\\))?",
      "SlurmdSpoolDir is full",
      "switch_g_job_postfini failed",
      "Cannot collect energy data\\.",
      // An invalid registration. Slurm joins its complaints with commas.
      "gres/\\S+ count (too low|reported lower than configured|changed and jobs) .*",
      "gres/\\S+ type (\\(.*\\) reported but not configured|changed and jobs).*",
      "Could not unpack gres data(, .*)?",
      "Low (RealMemory|CPUs|TmpDisk|socket\\*core\\*thread count)((,| \\(reported:).*)?",
      "CoreSpec differ",
      "RestrictedCoresPerGPU[=:].*",
      "Reported active features \\(.*"),

  /** With DRAIN, which Slurm lifts after the reboot. */
  REBOOT_ASAP("Reboot ASAP"),

  REBOOT("reboot requested", "reboot issued");

  private final Pattern pattern;

  SlurmReason(String... patterns) {
    pattern = Pattern.compile(String.join("|", patterns));
  }

  boolean matches(String text) {
    return pattern.matcher(text).matches();
  }

  static Optional<SlurmReason> of(String text) {
    return Stream.of(values()).filter(reason -> reason.matches(text)).findFirst();
  }
}
