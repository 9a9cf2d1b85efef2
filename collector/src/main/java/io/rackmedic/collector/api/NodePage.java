package io.rackmedic.collector.api;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rackmedic.core.json.Json;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The JSON of a page whose one list is called {@code nodes}, a few nodes to a chunk. */
final class NodePage implements Iterator<Buffer> {
  private static final int NODES_IN_A_CHUNK = 20;

  private final Iterator<?> nodes;
  private final @Nullable String next;
  private final StringWriter text = new StringWriter();
  private final JsonGenerator json = Json.generator(text);

  NodePage(Iterator<?> nodes, @Nullable String next) {
    this.nodes = nodes;
    this.next = next;
  }

  @Override
  public boolean hasNext() {
    return !json.isClosed();
  }

  @Override
  public Buffer next() {
    try {
      writeChunk();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Buffer chunk = Buffer.buffer(text.toString());
    text.getBuffer().setLength(0);
    return chunk;
  }

  private void writeChunk() throws IOException {
    if (json.getOutputContext().inRoot()) {
      json.writeStartObject();
      json.writeArrayFieldStart("nodes");
    }
    for (int count = 0; count < NODES_IN_A_CHUNK && nodes.hasNext(); count++) {
      json.writeObject(nodes.next());
    }
    if (nodes.hasNext()) {
      json.flush();
      return;
    }
    json.writeEndArray();
    if (next != null) {
      json.writeStringField("next", next);
    }
    json.writeEndObject();
    json.writeRaw('\n');
    json.close();
  }
}
