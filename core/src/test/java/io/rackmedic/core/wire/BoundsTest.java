package io.rackmedic.core.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Hostlist;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever a node sends, what the collector keeps of it is small. A new field is held to that too.
 */
class BoundsTest {
  private static final int LONG = 6000;

  private static Object huge(Type type, String field, int items)
      throws ReflectiveOperationException {
    if (type instanceof ParameterizedType generic) {
      var entries = new LinkedHashMap<String, Object>();
      Type[] arguments = generic.getActualTypeArguments();
      Type item = arguments[arguments.length - 1];
      Object value = huge(item, field, 1);
      for (int index = 0; index < items; index++) {
        entries.put(
            index + (items == 1 ? "k".repeat(LONG) : ""),
            item.equals(String.class) && items > 1 ? "v" + index : value);
      }
      return generic.getRawType().equals(Map.class)
          ? entries
          : generic.getRawType().equals(Set.class)
              ? Set.copyOf(entries.values())
              : List.copyOf(entries.values());
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isRecord()) {
      var values = new ArrayList<Object>();
      for (RecordComponent component : plain.getRecordComponents()) {
        values.add(huge(component.getGenericType(), component.getName(), items));
      }
      return plain
          .getConstructor(
              Stream.of(plain.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class<?>[]::new))
          .newInstance(values.toArray());
    }
    return plain.isEnum()
        ? plain.getEnumConstants()[0]
        : switch (plain.getSimpleName().toLowerCase(Locale.ROOT)) {
          case "string" -> field.equals("kind") ? "kind" : "x".repeat(LONG);
          case "bigdecimal" -> new BigDecimal("1e2147483646");
          case "instant" -> Instant.MAX;
          case "boolean" -> true;
          case "double" -> Double.MAX_VALUE;
          case "long" -> Long.MAX_VALUE;
          default -> Integer.MAX_VALUE;
        };
  }

  private static void assertSmall(Object value, String path) throws ReflectiveOperationException {
    switch (value) {
      case String text -> assertThat(text.length()).as(path).isLessThanOrEqualTo(4000);
      case BigDecimal number -> assertThat(number.scale()).as(path).isBetween(-10, 20);
      case Map<?, ?> map -> {
        assertSmall(map.keySet(), path);
        assertSmall(map.values(), path);
      }
      case Collection<?> items -> {
        assertThat(items.size()).as(path).isLessThanOrEqualTo(4096);
        assertSmall(items.stream().findFirst().orElse(null), path);
      }
      case Record record -> {
        for (RecordComponent component : record.getClass().getRecordComponents()) {
          assertSmall(component.getAccessor().invoke(record), path + "." + component.getName());
        }
      }
      case null, default -> {}
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5000})
  void noTextOrCollectionOfAReportOrAnEventIsUnbounded(int items)
      throws ReflectiveOperationException {
    for (Class<?> type :
        Stream.concat(Stream.of(NodeReport.class), Stream.of(Event.class.getPermittedSubclasses()))
            .toList()) {
      assertSmall(huge(type, "", items), type.getSimpleName());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"[111111111]", ",a[1-200000]"})
  void aShortHostlistCannotStandForGigabytes(String more) {
    assertThatThrownBy(() -> Hostlist.expand("a[1-200000]" + more.repeat(350)))
        .hasMessageContaining("too long");
  }
}
