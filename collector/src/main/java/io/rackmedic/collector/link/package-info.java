/** The TLS port that agents connect to. */
@NullMarked
package io.rackmedic.collector.link;

import org.jspecify.annotations.NullMarked;
