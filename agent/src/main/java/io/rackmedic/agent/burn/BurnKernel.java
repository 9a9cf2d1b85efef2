package io.rackmedic.agent.burn;

import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.settings.TextFiles;

/**
 * The ways to solve a {@link BurnProblem}, the fastest first. Each is named after its instruction.
 */
public enum BurnKernel implements Word {
  WGMMA("8.0", "sm_90a", 1, BurnProblem.OFFSET_OF_START),
  MMA("7.0", "sm_80", 2, 0),
  FMA("6.0", "sm_50", 1, 0);

  private final String header;
  final int blocksPerMultiprocessor;
  final int sharedBytes;

  BurnKernel(String version, String target, int blocksPerMultiprocessor, int sharedBytes) {
    this.header = ".version " + version + "\n.target " + target + "\n";
    this.blocksPerMultiprocessor = blocksPerMultiprocessor;
    this.sharedBytes = sharedBytes;
  }

  /** For a compute capability such as 90, and a CUDA such as 12040. */
  boolean runsOn(int capability, int cuda) {
    return switch (this) {
      case WGMMA -> capability == 90 && cuda >= 12_000;
      case MMA -> capability >= 80;
      case FMA -> capability >= 50;
    };
  }

  String ptx() {
    return header
        + TextFiles.resource(BurnKernel.class, "frame.ptx")
            .replace(
                "$BODY", PtxTemplate.expand(TextFiles.resource(BurnKernel.class, word() + ".ptx")))
            .replace("$PROBLEM_BYTES", Integer.toString(BurnProblem.BYTES))
            .replace("$B", Integer.toString(BurnProblem.OFFSET_OF_B))
            .replace("$START", Integer.toString(BurnProblem.OFFSET_OF_START))
            .replace("$ANSWER", BurnProblem.ANSWER + ".0");
  }
}
