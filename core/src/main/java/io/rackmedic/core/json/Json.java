package io.rackmedic.core.json;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Reads and writes records. Unknown fields are passed over unless a read is strict. */
public final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .annotationIntrospector(new DeclaredTypes())
          .addModule(new JavaTimeModule())
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .build();

  private static final Pattern UNPRINTABLE = Pattern.compile("[\\x7f-\\x9f\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Json() {}

  public static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("cannot write " + value.getClass(), e);
    }
  }

  /** For JSON that is written a piece at a time. */
  public static JsonGenerator generator(Writer out) {
    try {
      return MAPPER.createGenerator(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For a terminal, so what could steer one is escaped even where JSON allows it. */
  public static String pretty(Object value) {
    try {
      return UNPRINTABLE
          .matcher(MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value))
          .replaceAll(found ->
              found
                  .group()
                  .chars()
                  .mapToObj(unit -> "\\\\u" + HexFormat.of().toHexDigits((char) unit))
                  .collect(joining()));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("cannot write " + value.getClass(), e);
    }
  }

  public static <T> T read(String json, Class<T> type) throws MalformedException {
    return read(json, type, MAPPER.readerFor(type));
  }

  private static <T> T read(String json, Class<T> type, ObjectReader reader)
      throws MalformedException {
    Object value;
    try {
      value = reader.readValue(json);
    } catch (JsonProcessingException e) {
      throw new MalformedException(explain(e), e);
    }
    if (value == null) {
      throw new MalformedException("expected an object, found null", null);
    }
    return type.cast(value);
  }

  /** Fails on any field that the type does not have. */
  public static <T> T readStrictly(String json, Class<T> type) throws MalformedException {
    return read(
        json, type, MAPPER.readerFor(type).with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
  }

  private static String explain(JsonProcessingException error) {
    String reason =
        switch (error) {
          case UnrecognizedPropertyException unknown ->
              "unknown field '" + unknown.getPropertyName() + "'";
          case InvalidNullException missing when missing.getPropertyName() != null ->
              "'" + missing.getPropertyName().getSimpleName() + "' is missing";
          // Jackson's own words for these name our classes, which mean nothing to the sender.
          case InvalidTypeIdException type when type.getTypeId() != null ->
              place(type) + " cannot be of the type '" + type.getTypeId() + "'";
          case InvalidFormatException format ->
              place(format)
                  + " cannot be the "
                  + (format.getValue() instanceof Number ? "number " : "text ")
                  + "'"
                  + format.getValue()
                  + "'";
          case MismatchedInputException wrong when wrong.getCause() == null ->
              place(wrong) + " is not of the kind expected here";
          default ->
              error.getCause() == null
                  ? error.getOriginalMessage()
                  : Texts.reason(error.getCause());
        };
    return Texts.clip(reason, 300);
  }

  private static String place(JsonMappingException error) {
    String path =
        error.getPath().stream()
            .map(step ->
                step.getFieldName() == null
                    ? Integer.toString(step.getIndex())
                    : step.getFieldName())
            .collect(joining("."));
    return path.isEmpty() ? "the JSON" : "'" + path + "'";
  }
}
