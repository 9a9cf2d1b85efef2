package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.triage.paste.Fault;
import io.rackmedic.agent.triage.paste.Wording;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Judges the results of {@code dcgmi diag}. A test can fail for reasons that are not the GPU's. */
final class DcgmResults {
  private static final String FILE = "dcgm-messages.yaml";
  private static final List<Meaning> MEANINGS =
      Value.ofDocument(FILE, TextFiles.resource(DcgmResults.class, FILE)).list().stream()
          .map(Meaning::of)
          .toList();
  private static final Pattern LINK_DOWN = Pattern.compile("nvlinklink(\\d{1,2})iscurrentlydown");
  private static final Pattern GPU = Pattern.compile("GPU ?(\\d{1,2})");

  /** The device ids of the V100, A100, H100, H200 and B200 whose NVLinks are wired on the board. */
  private static final Pattern SXM = Pattern.compile("\\b(?:1db[158]|20b[02]|233[05]|2901)\\b");

  private static final Set<String> TESTS_OF_DATA =
      Set.of("memory", "gpu memory", "memtest", "diagnostic", "page retirement/row remap");

  private record Meaning(List<String> wordings, @Nullable Fault fault, String advice) {
    static Meaning of(Value entry) {
      return new Meaning(
          Wording.of(entry).keywords().stream().map(DcgmResults::squeeze).toList(),
          Fault.of(entry),
          entry.required("advice").text());
    }
  }

  private record Failure(String test, String gpu, boolean warning, String message) {}

  private final Set<Failure> failures = new LinkedHashSet<>();
  private boolean ranAny;
  private boolean hasWiredLinks;

  /** The table breaks its lines anywhere, so messages are compared without their spaces. */
  private static String squeeze(String text) {
    return text.toLowerCase(Locale.ROOT).replace(" ", "");
  }

  void takeDeviceIds(String ids) {
    hasWiredLinks |= SXM.matcher(ids).find();
  }

  /** The status is Pass, Skip, Warn or Fail, and may go on to name GPUs. */
  void take(String test, @Nullable String gpu, String status, String message) {
    String word = status.toLowerCase(Locale.ROOT);
    boolean warning = word.startsWith("warn");
    boolean complains = warning || word.startsWith("fail");
    ranAny |= complains || word.startsWith("pass");
    if (complains && failures.size() < OutputReader.MOST_DEVICES) {
      Matcher named = GPU.matcher(message);
      String device =
          gpu != null ? "GPU " + gpu : named.find() ? "GPU " + named.group(1) : SavedGpu.UNNAMED;
      failures.add(new Failure(Texts.clip(test, 60), device, warning, Texts.clip(message, 1000)));
    }
  }

  boolean judge(CheckResult result) {
    for (Failure failure : failures) {
      boolean isToldElsewhere =
          failure.message().isEmpty()
              && failures.stream()
                  .anyMatch(
                      other -> other.test().equals(failure.test()) && !other.message().isEmpty());
      if (!isToldElsewhere) {
        judge(failure, result);
      }
    }
    return ranAny;
  }

  private void judge(Failure failure, CheckResult result) {
    String words = squeeze(failure.message());
    String evidence =
        "DCGM's test '"
            + failure.test()
            + (failure.warning() ? "' warned" : "' failed")
            + (words.isEmpty() ? "" : ": " + Texts.clip(failure.message(), 240));
    Meaning meaning =
        MEANINGS.stream()
            .filter(each -> each.wordings().stream().anyMatch(words::contains))
            .findFirst()
            .orElse(null);
    Fault fault = meaning == null ? null : meaning.fault();
    if (meaning != null && fault != null) {
      boolean unbridged = fault.kind() == FindingKind.NVLINK_DOWN && hasNoBridge(words);
      result.raise(
          fault.kind(),
          unbridged ? Severity.INFO : fault.severity(),
          failure.gpu(),
          evidence,
          unbridged
              ? "Nothing, if this is a PCIe card with no NVLink bridge. Otherwise run 'nvidia-smi"
                  + " nvlink -s'."
              : meaning.advice());
    } else if (words.isEmpty()
        && !failure.warning()
        && TESTS_OF_DATA.contains(failure.test().toLowerCase(Locale.ROOT))) {
      result.raise(
          FindingKind.GPU_TEST_FAILED,
          Severity.FAILED,
          failure.gpu(),
          evidence,
          "Drain the node, and run the test again with -v to see why.");
    } else {
      result.cannotTell(
          failure.gpu(),
          evidence
              + "; "
              + (meaning == null ? "run 'rackmedic check' on the node" : meaning.advice()));
    }
  }

  /** A card with no bridge has every link down, so the list counts up from 0. */
  private boolean hasNoBridge(String words) {
    List<Integer> links =
        LINK_DOWN
            .matcher(words)
            .results()
            .map(link -> Integer.valueOf(link.group(1)))
            .distinct()
            .toList();
    return !hasWiredLinks
        && links.size() > 1
        && links.equals(IntStream.range(0, links.size()).boxed().toList());
  }
}
