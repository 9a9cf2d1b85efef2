/** Cables and their modules: error rates, light and heat, from mlxlink and ethtool. */
@NullMarked
package io.rackmedic.agent.cable;

import org.jspecify.annotations.NullMarked;
