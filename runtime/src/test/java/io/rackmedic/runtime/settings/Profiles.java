package io.rackmedic.runtime.settings;

import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Requirement;
import java.util.List;

/** Judges a node by a profile called p.yaml, in whose text a tilde stands for a line break. */
final class Profiles {
  private Profiles() {}

  static List<Requirement> lines(String yaml, NodeFacts node) {
    return ProfileFile.parse("p.yaml", yaml.replace('~', '\n')).evaluate(node);
  }

  static List<String> statuses(String yaml, NodeFacts node) {
    return lines(yaml, node).stream().map(line -> line.status().word()).toList();
  }
}
