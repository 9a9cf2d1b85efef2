package io.rackmedic.agent.triage.tool;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Turns the XML of nvidia-smi into the headings and fields of its text form. Each line is parsed by
 * itself, because an excerpt is not well formed.
 */
final class SmiXml {
  /** Those that differ by more than their case and their underscores. */
  private static final Map<String, String> NAMES =
      Map.of(
          "remapped_row_pending", "pending",
          "remapped_row_failure", "remapping failure occurred",
          "pending_blacklist", "pending page blacklist",
          "pending_retirement", "pending page blacklist",
          "max_link_width", "max",
          "current_link_width", "current",
          "link_widths", "link width",
          "gpu_util", "gpu");

  private final XMLInputFactory factory = XMLInputFactory.newDefaultFactory();

  SmiXml() {
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
  }

  List<String> asText(String line) {
    var lines = new ArrayList<String>();
    // Most of the lines list the supported clocks.
    if (line.startsWith("</") || line.startsWith("<supported_")) {
      return lines;
    }
    try {
      XMLStreamReader xml = factory.createXMLStreamReader(new StringReader("<x>" + line + "</x>"));
      xml.nextTag();
      while (xml.hasNext()) {
        if (xml.next() == XMLStreamConstants.START_ELEMENT) {
          String id = xml.getAttributeValue(null, "id");
          lines.add(id == null ? nameOf(xml.getLocalName()) : "GPU " + id);
        } else if (xml.isCharacters() && !xml.isWhiteSpace() && !lines.isEmpty()) {
          lines.add(lines.removeLast() + " : " + xml.getText());
        }
      }
    } catch (XMLStreamException e) {
      // An element that ends on a later line. What came before this place counts.
    }
    return lines;
  }

  private static String nameOf(String element) {
    return NAMES.getOrDefault(
        element, element.replaceFirst("^clocks_(?:event|throttle)_reason_", "").replace('_', ' '));
  }
}
