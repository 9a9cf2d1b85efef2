package io.rackmedic.cli.spi;

import java.util.concurrent.Callable;

/** A picocli command that a module lists in {@code META-INF/services}. It returns an exit code. */
public interface Subcommand extends Callable<Integer> {}
