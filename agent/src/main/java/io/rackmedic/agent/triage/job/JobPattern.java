package io.rackmedic.agent.triage.job;

import io.rackmedic.agent.triage.paste.Fault;
import io.rackmedic.agent.triage.paste.Wording;
import io.rackmedic.core.job.LogVerdict;
import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One entry of {@code job-patterns.yaml}, which explains the fields. */
record JobPattern(
    String id,
    Wording wording,
    Role role,
    LogVerdict.Blame blame,
    String summary,
    String next,
    @Nullable Fault fault,
    Set<Trait> traits) {

  private static final String FILE = "job-patterns.yaml";
  private static final List<String> KEYS =
      List.of("id", "has", "regex", "role", "blame", "summary", "next", "finding", "traits");

  static final List<JobPattern> ALL =
      Value.ofDocument(FILE, TextFiles.resource(JobPattern.class, FILE)).list().stream()
          .map(JobPattern::of)
          .toList();

  enum Trait implements Word {
    GENERIC,
    EXCEPTION,
    TRACEBACK,
    IGNORED_TRACEBACK,
    ELSEWHERE,
    UNSURE,
    PLACEMENT,
    PORT_DOWN,
    PORT_UP
  }

  private static JobPattern of(Value entry) {
    Map<String, Value> keys = entry.mapping(KEYS);
    Function<String, Optional<Value>> optional = key -> Optional.ofNullable(keys.get(key));
    return new JobPattern(
        entry.required("id").text(),
        Wording.of(entry),
        entry.required("role").word(Role.class),
        optional
            .apply("blame")
            .map(blame -> blame.word(LogVerdict.Blame.class))
            .orElse(LogVerdict.Blame.UNKNOWN),
        optional.apply("summary").map(Value::text).orElse(""),
        optional.apply("next").map(Value::text).orElse(""),
        Fault.of(entry),
        optional.apply("traits").stream()
            .flatMap(traits -> traits.list().stream())
            .map(trait -> trait.word(Trait.class))
            .collect(Collectors.toUnmodifiableSet()));
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }
}
