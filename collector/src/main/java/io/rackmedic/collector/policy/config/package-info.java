/** The site's settings, as far as the policy uses them. */
@NullMarked
package io.rackmedic.collector.policy.config;

import org.jspecify.annotations.NullMarked;
