package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A C library whose functions take up to eleven integers or pointers and return an int.
 *
 * <p>On x86-64 and AArch64 each of those has a register or eight bytes of the stack, and a function
 * ignores the ones that it does not take. So one call shape serves them all, and start-up links one
 * instead of dozens.
 */
@SuppressWarnings("restricted")
final class NativeLibrary implements AutoCloseable {
  private static final int ARGUMENTS = 11;
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_INT,
                  Collections.nCopies(ARGUMENTS, JAVA_LONG).toArray(MemoryLayout[]::new)));

  private final Arena arena;
  private final SymbolLookup symbols;
  private final Map<String, Optional<MemorySegment>> functions = new ConcurrentHashMap<>();

  private NativeLibrary(Arena arena, SymbolLookup symbols) {
    this.arena = arena;
    this.symbols = symbols;
  }

  /** Loads by absolute path, or by a bare name that the dynamic linker searches for. */
  @SuppressWarnings("MustBeClosedChecker") // The library owns the arena, and closes it.
  static Optional<NativeLibrary> load(String name) {
    Arena arena = Arena.ofShared();
    try {
      return Optional.of(new NativeLibrary(arena, SymbolLookup.libraryLookup(name, arena)));
    } catch (IllegalArgumentException e) {
      arena.close();
      return Optional.empty();
    }
  }

  /** For a function of another shape. */
  Optional<MethodHandle> bind(String function, FunctionDescriptor shape) {
    return symbols
        .find(function)
        .map(address -> Linker.nativeLinker().downcallHandle(address, shape));
  }

  /** Empty if the library has no such function: older drivers lack the newer ones. */
  OptionalInt call(String function, long... arguments) {
    Optional<MemorySegment> address = functions.computeIfAbsent(function, symbols::find);
    if (address.isEmpty()) {
      return OptionalInt.empty();
    }
    long[] all = Arrays.copyOf(arguments, ARGUMENTS);
    try {
      return OptionalInt.of(
          (int)
              CALL.invokeExact(
                  address.get(),
                  all[0],
                  all[1],
                  all[2],
                  all[3],
                  all[4],
                  all[5],
                  all[6],
                  all[7],
                  all[8],
                  all[9],
                  all[10]));
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call " + function, e);
    }
  }

  @Override
  public void close() {
    arena.close();
  }
}
