package io.rackmedic.runtime.settings;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.rackmedic.core.text.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Parses JSON into the nodes that a {@link Value} holds, each with its line. */
final class JsonNodes {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_YAML_COMMENTS)
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  private JsonNodes() {}

  static Node parse(String file, String json) {
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      Node document = node(parser);
      if (parser.nextToken() != null) {
        throw new BadInputException(file + ": there is more after the end of the JSON.");
      }
      return document;
    } catch (JsonProcessingException e) {
      String line = e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr();
      throw new BadInputException(
          file + line + ": this is not valid JSON: " + e.getOriginalMessage() + ".", e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The value that begins at the current token. */
  private static Node node(JsonParser parser) throws IOException {
    var start = new Mark("", 0, parser.currentTokenLocation().getLineNr() - 1, 0, new int[0], 0);
    if (parser.hasToken(JsonToken.START_OBJECT)) {
      var entries = new ArrayList<NodeTuple>();
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        Node key = node(parser);
        parser.nextToken();
        entries.add(new NodeTuple(key, node(parser)));
      }
      return new MappingNode(Tag.MAP, true, entries, start, null, FlowStyle.FLOW);
    }
    if (parser.hasToken(JsonToken.START_ARRAY)) {
      var items = new ArrayList<Node>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(node(parser));
      }
      return new SequenceNode(Tag.SEQ, true, items, start, null, FlowStyle.FLOW);
    }
    Tag tag = parser.hasToken(JsonToken.VALUE_NULL) ? Tag.NULL : Tag.STR;
    return new ScalarNode(tag, parser.getText(), start, null, ScalarStyle.PLAIN);
  }
}
