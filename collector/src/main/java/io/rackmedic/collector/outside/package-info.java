@NullMarked
package io.rackmedic.collector.outside;

import org.jspecify.annotations.NullMarked;
