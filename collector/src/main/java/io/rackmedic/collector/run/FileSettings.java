package io.rackmedic.collector.run;

import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.topology.Topology;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.ProfileFile;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The settings that name a file on which decisions depend.
 *
 * @param source gives the text of the file that a value names
 * @param profileParser reads a profile from its name and its text
 */
record FileSettings(Source source, BiFunction<String, String, Profile> profileParser) {
  /** Reads each file where the settings say that it is. */
  static final FileSettings ON_DISK =
      new FileSettings(
          (path, purpose, mostBytes) -> TextFiles.read(path.neighbour(), purpose, mostBytes),
          ProfileFile::parse);

  private static final int MAX_PROFILE_BYTES = 4 << 20;
  private static final int MAX_TOPOLOGY_BYTES = 64 << 20;

  /** Where the files' texts come from. */
  interface Source {
    String read(Value path, String purpose, int mostBytes);
  }

  /** Opens no file, since the paths may be of another machine or come from a request. */
  static FileSettings among(Map<String, String> texts) {
    return new FileSettings(
        (path, purpose, _) -> {
          String text = texts.get(path.text());
          if (text == null) {
            throw new BadInputException(
                "the text of "
                    + purpose
                    + " '"
                    + Texts.clip(path.text(), 200)
                    + "' is not among the files that were given.");
          }
          return text;
        },
        ProfileFile::parseRecorded);
  }

  /** Also puts each text that is read into the map, by its path as it is written. */
  FileSettings keepingIn(Map<String, String> texts) {
    return new FileSettings(
        (path, purpose, mostBytes) -> {
          String text = source.read(path, purpose, mostBytes);
          texts.put(path.text(), text);
          return text;
        },
        profileParser);
  }

  List<Setting<?>> all() {
    return List.of(profiles(), cables(), leaves());
  }

  Setting<List<Site.Assignment>> profiles() {
    return new Setting<>("profiles", value -> value.each(this::assignment));
  }

  Topology topology(Settings settings) {
    return new Topology(settings.get(cables(), Map.of()), settings.get(leaves(), Map.of()));
  }

  private Setting<Map<String, Topology.FarEnd>> cables() {
    return new Setting<>("topology.ibnetdiscover", value -> parse(value, Topology::cablesOf));
  }

  private Setting<Map<String, Topology.Leaf>> leaves() {
    return new Setting<>("topology.slurm", value -> parse(value, Topology::leavesOf));
  }

  private <T> T parse(Value path, Function<String, T> parser) {
    return path.as(_ -> parser.apply(source.read(path, "a topology", MAX_TOPOLOGY_BYTES)));
  }

  private Site.Assignment assignment(Value rule) {
    Map<String, Value> keys = rule.mapping(List.of("file", "nodes", "labels"));
    Set<String> nodes = NodeSelectors.nodes(keys);
    Map<String, String> labels = NodeSelectors.labels(keys);
    Value file = rule.required("file");
    String text = file.as(_ -> source.read(file, "the profile", MAX_PROFILE_BYTES));
    return new Site.Assignment(
        nodes, labels, profileParser.apply(file.neighbour().toString(), text));
  }
}
