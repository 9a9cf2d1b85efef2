package io.rackmedic.core.node;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * Something in a node that can be replaced. Whatever is not known is absent.
 *
 * @param device as findings name it
 * @param kind {@code GPU}, {@code adapter}, {@code cable} or {@code other}
 * @param id a GPU's UUID, or a port's GUID
 * @param place where a technician finds it
 */
public record Part(
    String device,
    String kind,
    @Nullable String model,
    @Nullable String serial,
    @Nullable String id,
    @Nullable String firmware,
    @Nullable String place) {

  /** What stands on its label, as far as that is known. */
  public String label() {
    return serial != null ? serial : requireNonNullElse(id, "an unknown serial number");
  }

  /** One part has taken another's place. */
  public record Swap(Part old, Part fitted) {
    public String describe() {
      return "the %s at %s was %s and is now %s"
          .formatted(old.kind(), old.device(), old.label(), fitted.label());
    }
  }
}
