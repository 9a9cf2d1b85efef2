@NullMarked
package io.rackmedic.collector.alertmanager;

import org.jspecify.annotations.NullMarked;
