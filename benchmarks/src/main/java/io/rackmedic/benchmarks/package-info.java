/**
 * The benchmarks. They are test sources, because they start their processes with the fixtures of
 * the end-to-end tests.
 */
@NullMarked
package io.rackmedic.benchmarks;

import org.jspecify.annotations.NullMarked;
