package io.rackmedic.core.json;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedConstructor;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds JSON to what the types declare. A sealed type has its permitted subtypes. An absent
 * collection is empty, and any other absent component is an error unless it is {@code @Nullable}.
 */
final class DeclaredTypes extends JacksonAnnotationIntrospector {
  private static final long serialVersionUID = 1;

  @Override
  public @Nullable List<NamedType> findSubtypes(Annotated type) {
    Class<?>[] permitted = type.getRawType().getPermittedSubclasses();
    return permitted == null ? null : Stream.of(permitted).map(NamedType::new).toList();
  }

  @Override
  public JsonSetter.Value findSetterInfo(Annotated member) {
    if (!(member instanceof AnnotatedParameter parameter
        && parameter.getOwner() instanceof AnnotatedConstructor constructor
        && constructor.getDeclaringClass().isRecord())) {
      return super.findSetterInfo(member);
    }
    var component = constructor.getDeclaringClass().getRecordComponents()[parameter.getIndex()];
    if (component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
      return JsonSetter.Value.construct(Nulls.SET, Nulls.FAIL);
    }
    boolean container =
        Collection.class.isAssignableFrom(component.getType())
            || Map.class.isAssignableFrom(component.getType());
    return JsonSetter.Value.construct(container ? Nulls.AS_EMPTY : Nulls.FAIL, Nulls.FAIL);
  }
}
